package io.sparktensor.internal.vector;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.sparktensor.internal.tensorproto.ByteBudget;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.ByteBuffer;

/** Decimals to and from floats and integers. */
final class Decimals {
  /** Any decimal of this many digits survives a trip through float64. */
  private static final MathContext SAFE = new MathContext(15, RoundingMode.HALF_EVEN);

  private Decimals() {}

  /** A column of decimals as float64, int64 or uint64, on their way to a target. */
  static Tensor toTensor(Column values, DType dtype, DType target, Rules rules) {
    boolean mustSurvive =
        !rules.roundsDecimals() && values.type().precision() > SAFE.getPrecision();
    new ByteBudget(Integer.MAX_VALUE).chargeElements(values.size(), dtype);
    ByteBuffer out = ByteBuffer.allocate(values.size() * Long.BYTES).order(LITTLE_ENDIAN);
    for (int i = 0; i < values.size(); i++) {
      BigDecimal value = values.getDecimal(i);
      if (dtype != DType.FLOAT64) {
        out.putLong(toLong(value.toBigIntegerExact(), target));
      } else if (mustSurvive
          && fromDouble(value.doubleValue(), value.scale()).compareTo(value) != 0) {
        throw ConversionErrors.losesDigits(value);
      } else {
        out.putDouble(toDouble(value, target));
      }
    }
    return Tensor.wrap(dtype, Shape.of(values.size()), out.flip());
  }

  private static long toLong(BigInteger value, DType target) {
    boolean fits =
        target == DType.UINT64
            ? value.signum() >= 0 && value.bitLength() <= Long.SIZE
            : value.bitLength() < Long.SIZE;
    if (!fits) {
      throw ConversionErrors.outOfRange(value, target);
    }
    return value.longValue();
  }

  /**
   * On the way to a narrower float, an inexact double is made odd, so that the second rounding
   * gives what a single one would.
   */
  private static double toDouble(BigDecimal value, DType target) {
    double nearest = value.doubleValue();
    if (target == DType.FLOAT64
        || target == DType.COMPLEX128
        || (Double.doubleToRawLongBits(nearest) & 1) == 1) {
      return nearest;
    }
    int side = value.compareTo(new BigDecimal(nearest));
    return side == 0 ? nearest : Math.nextAfter(nearest, side * Double.POSITIVE_INFINITY);
  }

  /** The short decimal that a finite value came from, if there is one; else the value, rounded. */
  private static BigDecimal fromDouble(double value, int scale) {
    BigDecimal exact = new BigDecimal(value);
    BigDecimal brief = exact.round(SAFE);
    return (brief.doubleValue() == value ? brief : exact).setScale(scale, RoundingMode.HALF_UP);
  }

  /** The number of a decimal or integer type that a finite float was written for. */
  static BigDecimal unround(double value, DType dtype, Type written) {
    boolean decimal = written.is(TypeId.DECIMAL);
    BigDecimal nearest =
        dtype == DType.FLOAT64 && decimal
            ? fromDouble(value, written.scale())
            : new BigDecimal(value).setScale(written.scale(), RoundingMode.HALF_UP);
    // The largest values round up to a float that is beyond their type.
    BigDecimal largest =
        decimal
            ? new BigDecimal(
                BigInteger.TEN.pow(written.precision()).subtract(BigInteger.ONE), written.scale())
            : BigDecimal.valueOf(written.max());
    boolean beyond = (decimal ? nearest.abs() : nearest).compareTo(largest) > 0;
    return beyond && Tensor.of(largest.doubleValue()).cast(dtype).getDouble(0) == Math.abs(value)
        ? largest.multiply(BigDecimal.valueOf(nearest.signum()))
        : nearest;
  }
}
