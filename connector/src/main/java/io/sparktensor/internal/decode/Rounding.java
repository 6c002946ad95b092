package io.sparktensor.internal.decode;

import io.sparktensor.internal.layout.Decimals;
import io.sparktensor.internal.layout.Scalar;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Tensor;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;

/** Undoes, as far as a type allows, what writing a number as a float did to it. */
final class Rounding {
  private Rounding() {}

  /** The number of a decimal or integer type that a finite float was written for. */
  static BigDecimal undo(double value, DType dtype, DataType written) {
    int scale = written instanceof DecimalType decimal ? decimal.scale() : 0;
    BigDecimal nearest =
        dtype == DType.FLOAT64 && written instanceof DecimalType
            ? Decimals.fromDouble(value, scale)
            : new BigDecimal(value).setScale(scale, RoundingMode.HALF_UP);
    // The largest values round up to a float that is beyond their type.
    BigDecimal largest = largest(written);
    boolean beyond =
        nearest.compareTo(largest) > 0
            || (written instanceof DecimalType && nearest.negate().compareTo(largest) > 0);
    return beyond && Tensor.of(largest.doubleValue()).cast(dtype).getDouble(0) == Math.abs(value)
        ? largest.multiply(BigDecimal.valueOf(nearest.signum()))
        : nearest;
  }

  private static BigDecimal largest(DataType type) {
    return type instanceof DecimalType decimal
        ? new BigDecimal(
            BigInteger.TEN.pow(decimal.precision()).subtract(BigInteger.ONE), decimal.scale())
        : BigDecimal.valueOf(Scalar.of(type).max());
  }
}
