package io.sparktensor.internal.wire;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Tensor;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Runs of varints, to and from little-endian elements. These loops carry every ragged integer. */
final class Varints {
  static final int MAX_BYTES = 10;

  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private Varints() {}

  static int size(long value) {
    // Seven bits a byte: 9/64 is close enough to 1/7 for every length up to 64.
    return (640 - 9 * Long.numberOfLeadingZeros(value)) >>> 6;
  }

  /** Returns the position after the value. */
  static int write(long value, byte[] out, int position) {
    long rest = value;
    int at = position;
    while ((rest & ~0x7FL) != 0) {
      out[at++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    out[at] = (byte) rest;
    return at + 1;
  }

  static long sizeOfElements(Tensor tensor) {
    ByteBuffer data = tensor.buffer();
    int width = tensor.dtype().byteWidth();
    long mask = mask(tensor.dtype());
    long total = 0;
    for (int i = 0, count = tensor.size(); i < count; i++) {
      total += size(get(data, width, i) & mask);
    }
    return total;
  }

  static void writeElements(Tensor tensor, WireWriter out) {
    ByteBuffer data = tensor.buffer();
    int width = tensor.dtype().byteWidth();
    long mask = mask(tensor.dtype());
    int position = out.position;
    for (int i = 0, count = tensor.size(); i < count; i++) {
      position = writeInRun(get(data, width, i) & mask, out.bytes, position);
    }
    out.position = position;
  }

  /**
   * Writes up to four bytes with one store, since a branch for each byte is mispredicted where
   * lengths are mixed, as with token ids. Bytes past the value are overwritten by what comes next.
   */
  private static int writeInRun(long value, byte[] out, int position) {
    if (value >>> 28 != 0 || out.length - position < Integer.BYTES) {
      return write(value, out, position);
    }
    int groups = ((int) value & 0x3FFF) | ((int) value & 0xFFF_C000) << 2;
    groups = (groups & 0x007F_007F) | (groups & 0x3F80_3F80) << 1;
    int last = (31 - Integer.numberOfLeadingZeros(groups | 1)) >>> 3;
    INT.set(out, position, groups | (0x0080_8080 >>> (8 * (3 - last))));
    return position + last + 1;
  }

  /**
   * Appends a run to {@code out}, each number cut to the dtype's width. Numbers for which there is
   * no room are checked and dropped.
   */
  static void readElements(Slice run, DType dtype, ByteBuffer out) {
    byte[] in = run.bytes;
    int width = dtype.byteWidth();
    int at = out.position();
    int limit = out.limit();
    if (run.length() > 0 && in[run.end - 1] < 0) {
      throw WireErrors.malformed("a run of numbers is cut short");
    }
    // The run's last byte ends a varint, so the inner loop cannot leave the run.
    for (int position = run.start; position < run.end; ) {
      byte next = in[position++];
      long value = next & 0x7F;
      for (int shift = 7; next < 0; shift += 7) {
        if (shift == 7 * MAX_BYTES) {
          throw WireErrors.malformed("a varint is too long");
        }
        next = in[position++];
        value |= (next & 0x7FL) << shift;
      }
      if (at < limit) {
        put(out, width, at, dtype == DType.BOOL && value != 0 ? 1 : value);
        at += width;
      }
    }
    out.position(at);
  }

  /** Signed integers go out sign-extended to 64 bits, and all else as its bits. */
  private static long mask(DType dtype) {
    return dtype.kind() == DType.Kind.SIGNED ? -1L : -1L >>> (Long.SIZE - 8 * dtype.byteWidth());
  }

  private static long get(ByteBuffer data, int width, int index) {
    if (width == 4) {
      return data.getInt(4 * index);
    } else if (width == 8) {
      return data.getLong(8 * index);
    }
    return width == 2 ? data.getShort(2 * index) : data.get(index);
  }

  private static void put(ByteBuffer out, int width, int at, long value) {
    if (width == 4) {
      out.putInt(at, (int) value);
    } else if (width == 8) {
      out.putLong(at, value);
    } else if (width == 2) {
      out.putShort(at, (short) value);
    } else {
      out.put(at, (byte) value);
    }
  }
}
