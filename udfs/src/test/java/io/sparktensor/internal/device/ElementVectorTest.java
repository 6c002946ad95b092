package io.sparktensor.internal.device;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.arrow.Shared;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.util.ValueVectorUtility;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What is gathered for a device is a valid Arrow vector. */
class ElementVectorTest {
  @ParameterizedTest
  @EnumSource
  void holdsEveryElementAsItGrowsAndIsUsedAgain(DType dtype) {
    Random random = new Random(1);
    try (BufferAllocator memory = new RootAllocator();
        ElementVector gathered = new ElementVector(dtype, memory)) {
      for (int rows : new int[] {0, 1, 200, 3, 0, 500}) {
        List<byte[]> expected = new ArrayList<>();
        for (int row = 0; row < rows; row++) {
          Shape shape = dtype == DType.RESOURCE ? Shape.scalar() : Shape.of(random.nextInt(4), 2);
          Tensor tensor = RandomTensors.of(dtype, shape, random);
          gathered.add(tensor);
          for (int i = 0; i < tensor.size(); i++) {
            expected.add(tensor.getBytes(i));
          }
        }
        ValueVectorUtility.validateFull(gathered.vector());
        try (Shared<Tensor> all = gathered.share()) {
          assertThat(all.get().dtype()).isEqualTo(dtype.isFixedWidth() ? dtype : DType.STRING);
          assertThat(all.get().shape()).isEqualTo(Shape.of(expected.size()));
          for (int i = 0; i < expected.size(); i++) {
            assertThat(all.get().getBytes(i)).isEqualTo(expected.get(i));
          }
        }
        gathered.clear();
      }
    }
  }
}
