package io.sparktensor.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ShapeTest {
  @Test
  void becomesInt32UntilADimensionReaches2To31() {
    assertThat(Shape.of(2, Integer.MAX_VALUE).toTensor())
        .isEqualTo(Tensor.of(new int[] {2, Integer.MAX_VALUE}));
    assertThat(Shape.of(2, 1L << 31).toTensor()).isEqualTo(Tensor.of(new long[] {2, 1L << 31}));
    assertThat(Shape.of(2).toTensor(DType.INT64)).isEqualTo(Tensor.of(new long[] {2}));
    assertThat(Shape.scalar().toTensor()).isEqualTo(Tensor.of(new int[0]));
    assertThatThrownBy(() -> Shape.of(1L << 31).toTensor(DType.INT32))
        .hasMessageContaining("2147483648 does not fit int32");
    assertThatThrownBy(() -> Shape.of(1).toTensor(DType.FLOAT32))
        .hasMessageContaining("int32 or int64");
  }

  @Test
  void oneKnownDimensionBecomesAScalar() {
    Shape shape = Shape.of(-1, 3, 1L << 31);
    assertThat(shape.dimToTensor(1)).isEqualTo(Tensor.of(3));
    assertThat(shape.dimToTensor(1, DType.INT64)).isEqualTo(Tensor.of(3L));
    assertThat(shape.dimToTensor(2)).isEqualTo(Tensor.of(1L << 31));
    assertThatThrownBy(() -> shape.dimToTensor(0)).hasMessageContaining("partly known");
  }

  @Test
  void partlyKnownShapes() {
    Shape partial = Shape.of(2, -1);
    assertThat(partial).hasToString("[2, ?]");
    assertThat(partial.isCompatibleWith(Shape.of(2, 0))).isTrue();
    assertThat(partial.isCompatibleWith(Shape.unknown())).isTrue();
    assertThat(partial.isCompatibleWith(Shape.of(3, 1))).isFalse();
    assertThat(partial.isCompatibleWith(Shape.of(2))).isFalse();
    assertThatThrownBy(partial::toTensor).hasMessageContaining("[2, ?] is only partly known");
    assertThatThrownBy(partial::numElements).isInstanceOf(TensorException.class);
    assertThatThrownBy(Shape.unknown()::toTensor).isInstanceOf(TensorException.class);
  }

  @Test
  void refusesWhatTensorFlowDoes() {
    assertThat(Shape.of(0, 1L << 40, 1L << 40).numElements()).isZero();
    assertThatThrownBy(() -> Shape.of(1L << 40, 1L << 40, 0)).hasMessageContaining("overflows");
    assertThatThrownBy(() -> Shape.of(1L << 62, 2)).hasMessageContaining("overflows");
    assertThatThrownBy(() -> Shape.of(-2)).hasMessageContaining("negative");
    assertThatThrownBy(() -> Shape.of(new long[255])).hasMessageContaining("at most 254");
  }
}
