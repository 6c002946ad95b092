package io.sparktensor.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CastsTest {
  @ParameterizedTest
  @EnumSource(names = {"FLOAT16", "BFLOAT16"})
  void everyHalfFloatAndEveryTieRoundsToNearestEven(DType dtype) {
    short[] bits = new short[dtype == DType.FLOAT16 ? 0x7C00 : 0x7F80];
    for (int i = 0; i < bits.length; i++) {
      bits[i] = (short) i;
    }
    Tensor finite = Tensor.wrap(dtype, Shape.of(-1), Tensor.of(bits).buffer());
    assertThat(finite.getDouble(1)).isEqualTo(dtype == DType.FLOAT16 ? 0x1p-24 : 0x1p-133);
    assertThat(finite.getDouble(bits.length - 1))
        .isEqualTo(dtype == DType.FLOAT16 ? 65504 : 0x1.FEp127);

    double[][] values = new double[bits.length][];
    int[][] expected = new int[bits.length][];
    for (int i = 0; i < bits.length; i++) {
      double value = finite.getDouble(i);
      double step =
          i + 1 < bits.length ? finite.getDouble(i + 1) - value : value - finite.getDouble(i - 1);
      double tie = value + step / 2;
      values[i] = new double[] {value, -value, Math.nextDown(tie), tie, Math.nextUp(tie)};
      expected[i] = new int[] {i, i | 0x8000, i, i + i % 2, i + 1};
    }
    assertThat(Tensor.of(values, dtype).buffer())
        .isEqualTo(Tensor.of(expected, DType.UINT16).buffer());
  }

  @Property(tries = 2000, seed = "1")
  void integersAreRoundedOnce(@ForAll long seed) {
    // A few high bits and a low one: near a tie in every format.
    Random random = new Random(seed);
    long bits =
        1L << 63 | 1L << (63 - List.of(8, 24, 53).get(random.nextInt(3))) | random.nextInt(2);
    long value = bits >>> random.nextInt(3) ^ (random.nextBoolean() ? 0 : random.nextLong());
    for (BigInteger exact :
        List.of(BigInteger.valueOf(value), new BigInteger(Long.toUnsignedString(value)))) {
      Tensor tensor = Tensor.of(exact.signum() < 0 ? (Object) value : exact);
      assertThat(tensor.cast(DType.FLOAT64).getDouble(0)).isEqualTo(rounded(exact, 53));
      assertThat(tensor.cast(DType.FLOAT32).getDouble(0)).isEqualTo(rounded(exact, 24));
      assertThat(tensor.cast(DType.BFLOAT16).getDouble(0)).isEqualTo(rounded(exact, 8));
    }
  }

  private static double rounded(BigInteger exact, int precision) {
    BigDecimal unit = BigDecimal.valueOf(2).pow(Math.max(exact.abs().bitLength() - precision, 0));
    return new BigDecimal(exact)
        .divide(unit, 0, java.math.RoundingMode.HALF_EVEN)
        .multiply(unit)
        .doubleValue();
  }

  @Test
  void integersFitOrFail() {
    for (DType dtype : RandomTensors.DTYPES.stream().filter(DType::isInteger).toList()) {
      boolean signed = dtype.kind() == DType.Kind.SIGNED;
      BigInteger end = BigInteger.TWO.pow(8 * dtype.byteWidth() - (signed ? 1 : 0));
      long min = signed ? end.negate().longValueExact() : 0;
      BigInteger max = end.subtract(BigInteger.ONE);
      assertThat(Tensor.of(max, dtype).toList().get(0)).hasToString(max.toString());
      assertThat(Tensor.of(min, dtype).getLong(0)).isEqualTo(min);
      assertThatThrownBy(() -> Tensor.of(end, dtype))
          .hasMessageContaining(end + " does not fit " + dtype);
      if (min > Long.MIN_VALUE) {
        assertThatThrownBy(() -> Tensor.of(min - 1, dtype)).hasMessageContaining("does not fit");
      }
    }
  }

  @Test
  void kindsDoNotMix() {
    assertThatThrownBy(() -> Tensor.of(2.0, DType.INT32))
        .hasMessageContaining("from float64 to int32");
    assertThatThrownBy(() -> Tensor.of(true, DType.INT32))
        .hasMessageContaining("from bool to int32");
    assertThatThrownBy(() -> Tensor.of(1, DType.COMPLEX64).cast(DType.FLOAT32))
        .hasMessageContaining("complex64");
  }

  /** Floats take a quicker way than doubles. Here is every half, and every tie between two. */
  @Test
  void floatsRoundToHalvesAsDoublesDo() {
    ByteBuffer floats = ByteBuffer.allocate(12 << 20).order(ByteOrder.LITTLE_ENDIAN);
    for (int high = 0; high < 1 << 20; high++) {
      floats.putInt((high << 12) - 1).putInt(high << 12).putInt((high << 12) + 1);
    }
    Tensor all = Tensor.wrap(DType.FLOAT32, Shape.of(-1), floats.flip());

    for (DType half : List.of(DType.FLOAT16, DType.BFLOAT16)) {
      Tensor halves = all.cast(half);
      assertThat(halves).isEqualTo(all.cast(DType.FLOAT64).cast(half));
      assertThat(halves.cast(DType.FLOAT32))
          .isEqualTo(halves.cast(DType.FLOAT64).cast(DType.FLOAT32));
    }
  }
}
