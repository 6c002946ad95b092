package io.sparktensor.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

class TensorTest {
  private static final int[] ONE_TWO = {1, 2};

  @Test
  void javaValuesKeepTheirType() {
    assertThat(Tensor.of(true)).hasToString("dense bool []: true");
    assertThat(Tensor.of(new byte[] {-1})).hasToString("dense int8 [1]: [-1]");
    assertThat(Tensor.of(new short[][] {{1}, {2}})).hasToString("dense int16 [2, 1]: [[1], [2]]");
    assertThat(Tensor.of(List.of(List.of(1L, 2L), new long[] {3, 4})))
        .hasToString("dense int64 [2, 2]: [[1, 2], [3, 4]]");
    assertThat(Tensor.of(new boolean[][] {{false}, {true}}))
        .hasToString("dense bool [2, 1]: [[false], [true]]");
    assertThat(Tensor.of(new Double[] {0.5})).hasToString("dense float64 [1]: [0.5]");
    assertThat(Tensor.of(BigInteger.TWO.pow(63)))
        .hasToString("dense uint64 []: 9223372036854775808");
    assertThat(Tensor.of(1.5f, DType.COMPLEX64)).hasToString("dense complex64 []: 1.5+0.0j");
    assertThat(Tensor.of(List.of("é\n", ByteBuffer.wrap(new byte[] {-1}))))
        .hasToString("dense string [2]: [\"é\\x0a\", <1 bytes>]");
  }

  @Test
  void emptyValuesTakeWhatTheirClassTells() {
    assertThat(Tensor.of(new int[0][])).hasToString("dense int32 [0, 0]: []");
    assertThat(Tensor.of(new String[2][0])).hasToString("dense string [2, 0]: [[], []]");
    assertThat(Tensor.of(List.of())).hasToString("dense float32 [0]: []");
    assertThat(Tensor.of(List.of(), DType.STRING)).hasToString("dense string [0]: []");
  }

  @Test
  void badJavaValuesAreRefused() {
    assertThatThrownBy(() -> Tensor.of(new int[][] {{}, {1}})).hasMessageContaining("row at [1]");
    assertThatThrownBy(() -> Tensor.of(List.of(1, List.of(2)))).hasMessageContaining("row at [1]");
    assertThatThrownBy(() -> Tensor.of(List.of(List.of(2), 1))).hasMessageContaining("row at [1]");
    assertThatThrownBy(() -> Tensor.of(new String[][] {{"a", null}}))
        .hasMessageContaining("null at [0, 1]");
    assertThatThrownBy(() -> Tensor.of(List.of(1, 2L))).hasMessageContaining("one dtype");
    assertThatThrownBy(() -> Tensor.of(new char[1])).hasMessageContaining("cannot hold a char");
    assertThatThrownBy(() -> Tensor.of("\ud800")).hasMessageContaining("surrogate");
    Object[] cycle = new Object[1];
    cycle[0] = cycle;
    assertThatThrownBy(() -> Tensor.of(cycle)).hasMessageContaining("at most 254");
  }

  @Test
  void arraysAreCopiedAndBuffersShared() {
    float[] values = {1, 2};
    Tensor copied = Tensor.of(values);
    values[0] = 9;
    assertThat(copied.toList()).containsExactly(1f, 2f);
    assertThat(copied.buffer().isReadOnly()).isTrue();

    byte[] bytes = {1, 2};
    Tensor view =
        Tensor.wrap(DType.INT8, Shape.of(-1), ByteBuffer.wrap(bytes)).reshape(2, 1).row(1);
    Tensor copy = view.copy();
    bytes[1] = 9;
    assertThat(view.getLong(0)).isEqualTo(9);
    assertThat(copy.getLong(0)).isEqualTo(2);
  }

  @Test
  void rawBytesMustFit() {
    ByteBuffer three = ByteBuffer.wrap(new byte[] {0, 1, 2});
    assertThatThrownBy(() -> Tensor.wrap(DType.INT16, Shape.of(-1), three))
        .hasMessageContaining("3 bytes");
    assertThatThrownBy(() -> Tensor.wrap(DType.INT8, Shape.of(2), three))
        .hasMessageContaining("3 bytes");
    assertThatThrownBy(() -> Tensor.wrap(DType.BOOL, Shape.of(3), three))
        .hasMessageContaining("element 2 is 2");
    assertThatThrownBy(
            () -> Tensor.wrapStrings(DType.STRING, Shape.of(2), three, new int[] {0, 4, 3}))
        .hasMessageContaining("rising");
  }

  @Test
  void eagerConstantReshapesOrFills() {
    assertThat(Tensor.constant(ONE_TWO, DType.INT64, Shape.of(2, 1)))
        .isEqualTo(Tensor.of(new long[][] {{1}, {2}}));
    assertThat(Tensor.constant("ab", null, Shape.of(3)).toList()).containsExactly("ab", "ab", "ab");
    assertThat(Tensor.constant(1, null, Shape.of(0)).size()).isZero();
    assertThatThrownBy(() -> Tensor.constant(ONE_TWO, null, Shape.of(3)))
        .hasMessageContaining("needs 3 elements");
  }

  @Test
  void v1ConstantPads() {
    assertThat(Tensor.constantV1(ONE_TWO, null, Shape.of(4), false).toList())
        .containsExactly(1, 2, 2, 2);
    assertThat(Tensor.constantV1(new int[0], null, Shape.of(2), false).toList())
        .containsExactly(0, 0);
    assertThatThrownBy(() -> Tensor.constantV1(ONE_TWO, null, Shape.of(1), false))
        .hasMessageContaining("at most 1");
    assertThatThrownBy(() -> Tensor.constantV1(ONE_TWO, null, Shape.of(1, 2), true))
        .hasMessageContaining("verify");
  }

  @Test
  void aTensorPassesThroughConstantButKeepsItsDType() {
    Tensor tensor = Tensor.of(ONE_TWO);
    assertThat(Tensor.constant(tensor, null, null)).isSameAs(tensor);
    assertThat(Tensor.constantV1(tensor, DType.INT32, Shape.of(2), true)).isSameAs(tensor);
    assertThatThrownBy(() -> Tensor.constant(tensor, DType.INT64, null))
        .hasMessageContaining("already a tensor of int32");
  }

  @Test
  void fillRepeatsAScalarOfLessThan2GiB() {
    assertThat(Tensor.fill(Shape.of(5), (short) 7))
        .isEqualTo(Tensor.of(new short[] {7, 7, 7, 7, 7}));
    assertThatThrownBy(() -> Tensor.fill(Shape.of(2), ONE_TWO)).hasMessageContaining("scalar");
    assertThatThrownBy(() -> Tensor.fill(Shape.of(1L << 40), 1)).hasMessageContaining("2 GiB");
    assertThatThrownBy(() -> Tensor.fill(Shape.of(1 << 16), "x".repeat(1 << 16)))
        .hasMessageContaining("2 GiB");
  }

  @Test
  void toStringStaysShort() {
    assertThat(Tensor.zeros(DType.INT8, Shape.of(1L << 40, 0)).toString())
        .hasSizeLessThan(100)
        .endsWith("[], ...]");
    assertThat(Tensor.of("x".repeat(1000)).toString()).hasSizeLessThan(60);
  }
}
