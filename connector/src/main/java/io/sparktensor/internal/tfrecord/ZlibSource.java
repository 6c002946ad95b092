package io.sparktensor.internal.tfrecord;

import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** Decodes zlib. The JDK's inflater checks its header and its checksum. */
final class ZlibSource extends InflatingSource {
  private static final int HEADER_DIVISOR = 31;
  private static final int DEFLATE = 8;

  ZlibSource(Window stored) {
    super(stored, false);
  }

  /**
   * Whether the buffered bytes begin a zlib stream. Two bytes of magic are too few to tell it from
   * a damaged record header, so the first of the content must decode as well.
   */
  static boolean startsAt(Window head) {
    if (head.available() < 2
        || (head.peek(0) & 0x0f) != DEFLATE
        || (head.peek(0) << 8 | head.peek(1)) % HEADER_DIVISOR != 0) {
      return false;
    }
    Inflater trial = new Inflater();
    try {
      trial.setInput(head.bytes(), head.start(), head.available());
      trial.inflate(new byte[Framing.HEADER]);
      return !trial.needsDictionary();
    } catch (DataFormatException e) {
      return false;
    } finally {
      trial.end();
    }
  }

  @Override
  boolean beginStream() {
    return stored.fill(1);
  }
}
