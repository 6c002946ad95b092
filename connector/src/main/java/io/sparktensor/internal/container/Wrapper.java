package io.sparktensor.internal.container;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.Checksum;

/** What gzip and zlib put around a deflate stream. */
enum Wrapper {
  /** Our header has no name, no time and no system. */
  GZIP("1f8b08000000000000ff", 8),
  ZLIB("789c", 4);

  private static final int DEFLATE = 8;
  private static final int ZLIB_DIVISOR = 31;
  private static final int ZLIB_HAS_DICTIONARY = 0x20;
  private static final int HAS_HEADER_CRC = 2;
  private static final int HAS_EXTRA = 4;
  private static final int HAS_NAME = 8;
  private static final int HAS_COMMENT = 16;

  private final String header;
  final int trailerLength;

  Wrapper(String header, int trailerLength) {
    this.header = header;
    this.trailerLength = trailerLength;
  }

  /** The wrapper of a compression that has one. */
  static Wrapper of(Compression compression) {
    return valueOf(compression.name());
  }

  byte[] header() {
    return HexFormat.of().parseHex(header);
  }

  Checksum newChecksum() {
    return this == GZIP ? new CRC32() : new Adler32();
  }

  byte[] trailer(long checksum, long length) {
    ByteBuffer trailer = ByteBuffer.allocate(trailerLength);
    return this == GZIP
        ? trailer.order(LITTLE_ENDIAN).putInt((int) checksum).putInt((int) length).array()
        : trailer.putInt((int) checksum).array();
  }

  boolean startsAt(Window bytes) {
    if (this == GZIP) {
      return bytes.fill(3)
          && bytes.peek(0) == 0x1f
          && bytes.peek(1) == 0x8b
          && bytes.peek(2) == DEFLATE;
    }
    return bytes.fill(2)
        && (bytes.peek(0) & 0x0f) == DEFLATE
        && (bytes.peek(0) << 8 | bytes.peek(1)) % ZLIB_DIVISOR == 0
        && (bytes.peek(1) & ZLIB_HAS_DICTIONARY) == 0;
  }

  void skipHeader(Window stored) {
    int fixedLength = header.length() / 2;
    stored.need(fixedLength);
    if (!startsAt(stored)) {
      throw new DamagedStreamException("the bytes after a compressed stream do not start another");
    }
    int flags = this == GZIP ? stored.peek(3) : 0;
    stored.skip(fixedLength);
    if ((flags & HAS_EXTRA) != 0) {
      int length = 2 + (stored.need(2).peek(0) | stored.peek(1) << 8);
      stored.need(length).skip(length);
    }
    for (int texts = Integer.bitCount(flags & (HAS_NAME | HAS_COMMENT));
        texts > 0;
        stored.skip(1)) {
      texts -= stored.need(1).peek(0) == 0 ? 1 : 0;
    }
    if ((flags & HAS_HEADER_CRC) != 0) {
      stored.need(2).skip(2);
    }
  }
}
