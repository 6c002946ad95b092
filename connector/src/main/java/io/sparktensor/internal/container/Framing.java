package io.sparktensor.internal.container;

import io.sparktensor.internal.protobuf.LittleEndian;
import java.util.zip.CRC32C;

/** The frame around a record: its length, the length's checksum, the payload and its checksum. */
public final class Framing {
  /** Bytes before the payload. */
  public static final int HEADER = 12;

  /** Bytes that a frame adds to its payload. */
  public static final int OVERHEAD = HEADER + Integer.BYTES;

  /** The longest payload whose frame fits in a Java array. */
  public static final int MAX_PAYLOAD = Integer.MAX_VALUE - 8 - OVERHEAD;

  private static final int MASK_DELTA = 0xa282ead8;

  private final CRC32C crc = new CRC32C();

  void putHeader(byte[] bytes, int at, int length) {
    LittleEndian.putLong(bytes, at, length);
    LittleEndian.putInt(bytes, at + Long.BYTES, checksum(bytes, at, Long.BYTES));
  }

  boolean headerHolds(byte[] bytes, int at) {
    return holds(bytes, at, Long.BYTES);
  }

  /** Whether {@code length} bytes are followed by their checksum. */
  boolean holds(byte[] bytes, int at, int length) {
    return checksum(bytes, at, length) == LittleEndian.getInt(bytes, at + length);
  }

  /** TensorFlow's masked CRC-32C. */
  int checksum(byte[] bytes, int at, int length) {
    crc.reset();
    crc.update(bytes, at, length);
    return mask((int) crc.getValue());
  }

  static int mask(int checksum) {
    return Integer.rotateRight(checksum, 15) + MASK_DELTA;
  }
}
