package io.sparktensor.internal.container;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.sparktensor.internal.protobuf.LittleEndian;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Starts each block of our gzip and zlib. It is a run of empty stored deflate blocks, which every
 * decompressor passes over, with four bits of its content in the padding of each.
 *
 * @param fileOffset where the mark was written; a copy anywhere else, as inside a payload, is
 *     therefore no place to start
 * @param dataOffset how many uncompressed bytes come before the block
 */
record BlockMark(long fileOffset, long dataOffset) {
  private static final int OFFSETS = 2 * Long.BYTES;
  private static final int CONTENT = OFFSETS + Integer.BYTES;
  private static final int EMPTY_BLOCK = 5;

  /** A length of 0, and its complement. */
  private static final int NO_BYTES = 0xffff0000;

  static final int LENGTH = 2 * CONTENT * EMPTY_BLOCK;

  byte[] toBytes() {
    ByteBuffer content = ByteBuffer.allocate(CONTENT).order(LITTLE_ENDIAN);
    content.putLong(fileOffset).putLong(dataOffset);
    content.putInt(new Framing().checksum(content.array(), 0, OFFSETS));
    ByteBuffer mark = ByteBuffer.allocate(LENGTH).order(LITTLE_ENDIAN);
    for (byte both : content.array()) {
      mark.put((byte) (both << 4)).putInt(NO_BYTES).put((byte) (both & 0xf0)).putInt(NO_BYTES);
    }
    return mark.array();
  }

  /** The mark that is {@code ahead} bytes on in the window, if one was written there. */
  static @Nullable BlockMark at(Window window, int ahead) {
    if (!window.fill(ahead + LENGTH) || window.peek(ahead + 3) != 0xff) {
      return null;
    }
    byte[] content = new byte[CONTENT];
    for (int half = 0; half < 2 * CONTENT; half++) {
      int block = ahead + half * EMPTY_BLOCK;
      if ((window.peek(block) & 0x0f) != 0
          || LittleEndian.getInt(window.bytes(), window.start() + block + 1) != NO_BYTES) {
        return null;
      }
      content[half / 2] |= (byte) (window.peek(block) >>> (half % 2 == 0 ? 4 : 0));
    }
    BlockMark mark =
        new BlockMark(LittleEndian.getLong(content, 0), LittleEndian.getLong(content, Long.BYTES));
    boolean holds = new Framing().holds(content, 0, OFFSETS) && mark.dataOffset >= 0;
    return holds && mark.fileOffset == window.offset() + ahead ? mark : null;
  }

  /** Moves the window to the next mark, to its end, or to {@code limit} or beyond. */
  static void skipTo(Window window, long limit) {
    for (int clear; window.offset() < limit && (clear = bytesBefore(window)) > 0; ) {
      window.skip(clear);
    }
  }

  /** How many of the window's next bytes are sure to come before any mark: 0 at one, or the end. */
  static int bytesBefore(Window window) {
    if (!window.fill(LENGTH)) {
      return window.available();
    }
    int ahead = 0;
    int limit = window.available() - LENGTH + 1;
    while (ahead < limit && at(window, ahead) == null) {
      // Most bytes cannot be part of a mark, which rules out every start that would cover them.
      int last = window.peek(ahead + LENGTH - 1);
      ahead += last == 0xff || (last & 0x0f) == 0 ? 1 : LENGTH;
    }
    return Math.min(ahead, limit);
  }
}
