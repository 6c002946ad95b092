package io.sparktensor.tensor;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.ShortBuffer;

/** Conversion between dtypes: integers never wrap, and floats are rounded once. */
final class Casts {
  private static final int DOUBLE_PRECISION = 53;

  /** How many half floats are converted between two bulk copies. */
  private static final int CHUNK = 256;

  private Casts() {}

  static Tensor cast(Tensor source, DType target) {
    if (!source.dtype().convertsTo(target)) {
      throw TensorErrors.noConversion(source.dtype(), target);
    }
    ByteBuffer out = TensorBuilder.allocate(target, source.shape());
    HalfFloat to = HalfFloat.of(target);
    if (to != null && source.dtype() == DType.FLOAT32) {
      narrow(source.data().asIntBuffer(), to, out.asShortBuffer());
    } else if (target.isInteger()) {
      toIntegers(source, target, out);
    } else {
      toFloats(source, target, out);
    }
    return new Tensor(target, source.shape(), out, null, null);
  }

  private static void narrow(IntBuffer in, HalfFloat format, ShortBuffer out) {
    int[] floats = new int[Math.min(CHUNK, in.remaining())];
    short[] halves = new short[floats.length];
    for (int count; (count = Math.min(floats.length, in.remaining())) > 0; ) {
      in.get(floats, 0, count);
      for (int i = 0; i < count; i++) {
        halves[i] = format.fromFloatBits(floats[i]);
      }
      out.put(halves, 0, count);
    }
  }

  private static void toIntegers(Tensor source, DType target, ByteBuffer out) {
    int width = target.byteWidth();
    boolean signed = target.kind() == DType.Kind.SIGNED;
    long max = Long.MAX_VALUE >> Math.max(64 - 8 * width - (signed ? 0 : 1), 0);
    // A uint64 from 2^63 up reads as negative, and fits no other dtype.
    long min = signed && source.dtype() != DType.UINT64 ? ~max : 0;
    ByteBuffer in = source.data();
    for (int i = 0, count = source.size(); i < count; i++) {
      long value = Elements.getLong(source.dtype(), in, i);
      if (value < min || value > max) {
        throw TensorErrors.outOfRange(NestedLists.element(source, i), target);
      }
      switch (width) {
        case 1 -> out.put(i, (byte) value);
        case 2 -> out.putShort(2 * i, (short) value);
        case 4 -> out.putInt(4 * i, (int) value);
        default -> out.putLong(8 * i, value);
      }
    }
  }

  private static void toFloats(Tensor source, DType target, ByteBuffer out) {
    DType from = source.dtype();
    boolean roundsAgain = target != DType.FLOAT64 && target != DType.COMPLEX128;
    ByteBuffer in = source.data();
    for (int i = 0, count = source.size(); i < count; i++) {
      double real =
          from.isInteger()
              ? toDouble(Elements.getLong(from, in, i), from == DType.UINT64, roundsAgain)
              : Elements.getPart(from, in, i, 0);
      put(target, out, i, 0, real);
      if (from.kind() == DType.Kind.COMPLEX) {
        put(target, out, i, 1, Elements.getPart(from, in, i, 1));
      }
    }
  }

  /**
   * If the result will be rounded again, the bits that a double lacks are folded into its last one
   * ("round to odd"), so that the second rounding gives what a single one would.
   */
  private static double toDouble(long value, boolean unsigned, boolean roundsAgain) {
    boolean negative = value < 0 && !unsigned;
    long magnitude = negative ? -value : value;
    int keptBits = roundsAgain ? DOUBLE_PRECISION : Long.SIZE - 1;
    int dropped = Long.SIZE - Long.numberOfLeadingZeros(magnitude) - keptBits;
    if (dropped <= 0) {
      return (double) value;
    }
    long sticky = Long.numberOfTrailingZeros(magnitude) < dropped ? 1 : 0;
    double result = Math.scalb((double) (magnitude >>> dropped | sticky), dropped);
    return negative ? -result : result;
  }

  /** Writes every NaN as TensorFlow's own, since a payload does not survive a change of width. */
  private static void put(DType target, ByteBuffer out, int index, int part, double value) {
    int at = index * target.byteWidth();
    switch (target) {
      case FLOAT16 -> out.putShort(at, HalfFloat.FLOAT16.fromDouble(value));
      case BFLOAT16 -> out.putShort(at, HalfFloat.BFLOAT16.fromDouble(value));
      case FLOAT32, COMPLEX64 -> out.putInt(at + 4 * part, Float.floatToIntBits((float) value));
      default -> out.putLong(at + 8 * part, Double.doubleToLongBits(value));
    }
  }
}
