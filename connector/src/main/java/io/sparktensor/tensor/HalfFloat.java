package io.sparktensor.tensor;

import org.jspecify.annotations.Nullable;

/** The two 16-bit float formats: a sign, an exponent and a fraction, as in IEEE 754. */
enum HalfFloat {
  FLOAT16(10),
  BFLOAT16(7);

  private static final int SIGN = 0x8000;

  private final int fractionBits;
  private final int infinity;
  private final int minExponent;

  /** How many more bits a float's fraction has, and what its exponent field has more. */
  private final int shift;

  private final int rebias;

  HalfFloat(int fractionBits) {
    this.fractionBits = fractionBits;
    this.infinity = (SIGN - 1) >> fractionBits << fractionBits;
    this.minExponent = 1 - (infinity >> (fractionBits + 1));
    this.shift = 23 - fractionBits;
    this.rebias = (126 + minExponent) << 23;
  }

  /** As {@link #fromDouble}, for the bits of a float. A normal result needs only integers. */
  short fromFloatBits(int bits) {
    int magnitude = (bits & Integer.MAX_VALUE) - rebias;
    if (magnitude < 1 << 23 || magnitude >> shift >= infinity) {
      return fromDouble(Float.intBitsToFloat(bits));
    }
    int rounded = magnitude + (1 << (shift - 1)) - 1 + (magnitude >> shift & 1);
    return (short) ((bits >> 16 & SIGN) | rounded >> shift);
  }

  static @Nullable HalfFloat of(DType dtype) {
    return dtype == DType.FLOAT16 ? FLOAT16 : dtype == DType.BFLOAT16 ? BFLOAT16 : null;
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
