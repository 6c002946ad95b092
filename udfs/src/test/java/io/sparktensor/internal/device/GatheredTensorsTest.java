package io.sparktensor.internal.device;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.internal.vector.ColumnMemory;
import io.sparktensor.internal.vector.GatheredTensors;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.arrow.vector.util.ValueVectorUtility;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What is gathered for a device is a valid Arrow vector. */
class GatheredTensorsTest {
  @ParameterizedTest
  @EnumSource
  void holdsEveryElementAsItGrowsAndIsUsedAgain(DType dtype) {
    Random random = new Random(1);
    try (ColumnMemory memory = new ColumnMemory("test")) {
      GatheredTensors gathered = GatheredTensors.of(dtype, memory);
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
        ValueVectorUtility.validateFull(gathered.column().vector());
        Tensor all = gathered.flat();
        assertThat(all.dtype()).isEqualTo(dtype);
        assertThat(all.shape()).isEqualTo(Shape.of(expected.size()));
        for (int i = 0; i < expected.size(); i++) {
          assertThat(all.getBytes(i)).isEqualTo(expected.get(i));
        }

        gathered.column().truncate(0);
      }
    }
  }
}
