package io.sparktensor.internal.vector;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HalfWidenerTest {
  @ParameterizedTest
  @EnumSource(names = {"FLOAT16", "BFLOAT16"})
  void everyPatternGivesItsValue(DType dtype) {
    ByteBuffer patterns = ByteBuffer.allocate(2 << 16).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 0; patterns.hasRemaining(); i++) {
      patterns.putShort((short) (i * 3));
    }
    Tensor halves = Tensor.wrap(dtype, Shape.of(1 << 16), patterns.flip());

    try (ColumnMemory memory = new ColumnMemory("test")) {
      Column floats = memory.add(Type.holding(DType.FLOAT32));
      HalfWidener widener = new HalfWidener();
      widener.add(halves, 0, 5, floats);
      widener.add(halves, 5, halves.size(), floats);

      assertThat(floats.size()).isEqualTo(halves.size());
      for (int i = 0; i < halves.size(); i++) {
        assertThat(floats.getInt(i)).isEqualTo(Float.floatToIntBits((float) halves.getDouble(i)));
      }
    }
  }
}
