package io.sparktensor.internal.container;

import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/** CRC-32C, unmasked. That of a whole follows from those of its parts, so no byte is read twice. */
public final class Checksums {
  /** Stands, as a long, for no checksum. */
  public static final long UNKNOWN = -1;

  /** A polynomial is an int whose top bit is the coefficient of 1. */
  private static final int ONE = 1 << 31;

  private static final int POLYNOMIAL = 0x82f63b78;

  /** For each bit of a length, what so many more bytes multiply a checksum by. */
  private static final int[] SHIFTS =
      IntStream.iterate(ONE >>> Byte.SIZE, shift -> multiply(shift, shift))
          .limit(Integer.SIZE)
          .toArray();

  private Checksums() {}

  public static int of(byte[] bytes, int start, int end) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, start, end - start);
    return (int) crc.getValue();
  }

  /** The checksum of two runs of bytes end to end, from the checksum of each. */
  public static int concat(int first, int second, int secondLength) {
    int shifted = first;
    for (int bits = secondLength; bits != 0; bits &= bits - 1) {
      shifted = multiply(shifted, SHIFTS[Integer.numberOfTrailingZeros(bits)]);
    }
    return shifted ^ second;
  }

  private static int multiply(int left, int right) {
    int product = 0;
    for (int bits = left, term = right; bits != 0; bits <<= 1) {
      product ^= term & (bits >> 31);
      term = (term >>> 1) ^ (POLYNOMIAL & -(term & 1));
    }
    return product;
  }
}
