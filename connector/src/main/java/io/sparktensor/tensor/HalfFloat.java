package io.sparktensor.tensor;

/** The two 16-bit float formats: a sign, an exponent and a fraction, as in IEEE 754. */
enum HalfFloat {
  FLOAT16(10),
  BFLOAT16(7);

  private static final int SIGN = 0x8000;

  private final int fractionBits;
  private final int infinity;
  private final int minExponent;

  HalfFloat(int fractionBits) {
    this.fractionBits = fractionBits;
    this.infinity = (SIGN - 1) >> fractionBits << fractionBits;
    this.minExponent = 1 - (infinity >> (fractionBits + 1));
  }

  /** Rounds once, to nearest-even. */
  short fromDouble(double value) {
    if (Double.isNaN(value)) {
      return (short) (infinity | 1 << (fractionBits - 1));
    }
    int sign = Double.doubleToRawLongBits(value) < 0 ? SIGN : 0;
    int exponent = Math.max(Math.getExponent(value), minExponent);
    if (exponent > 1 - minExponent) {
      return (short) (sign | infinity);
    }
    // Scaling by a power of two is exact, so rint is the only rounding. The significand's leading
    // one, and any carry out of it, adds itself to the exponent field.
    double unitsInOne = Double.longBitsToDouble((1023L + fractionBits - exponent) << 52);
    int significand = (int) Math.rint(Math.abs(value) * unitsInOne);
    return (short) (sign | (((exponent - minExponent) << fractionBits) + significand));
  }

  float toFloat(short bits) {
    int magnitude = bits & (SIGN - 1);
    float value;
    if (magnitude >= infinity) {
      value = magnitude == infinity ? Float.POSITIVE_INFINITY : Float.NaN;
    } else {
      int scale = Math.max((magnitude >> fractionBits) - 1, 0);
      int significand = magnitude - (scale << fractionBits);
      value = Math.scalb((float) significand, minExponent + scale - fractionBits);
    }
    return bits < 0 && magnitude <= infinity ? -value : value;
  }
}
