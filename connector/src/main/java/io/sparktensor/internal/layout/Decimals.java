package io.sparktensor.internal.layout;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** The one way in which a float64 becomes a decimal, so that a writer can check its reader. */
public final class Decimals {
  /** Any decimal of this many digits survives a trip through float64. */
  public static final int SAFE_DIGITS = 15;

  private static final MathContext SAFE = new MathContext(SAFE_DIGITS, RoundingMode.HALF_EVEN);

  private Decimals() {}

  /** The short decimal that a finite value came from, if there is one; else the value, rounded. */
  public static BigDecimal fromDouble(double value, int scale) {
    BigDecimal exact = new BigDecimal(value);
    BigDecimal brief = exact.round(SAFE);
    return (brief.doubleValue() == value ? brief : exact).setScale(scale, RoundingMode.HALF_UP);
  }
}
