package io.sparktensor.internal.tfrecord;

import io.sparktensor.internal.bytes.LittleEndian;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The header of a gzip member written by us. Its extra field says that the member starts on a
 * record.
 *
 * @param fileOffset where the member was written; a copy of the header anywhere else, as inside a
 *     payload, is therefore no split point
 * @param dataOffset how many uncompressed bytes come before the member
 * @param last whether this is the empty member that ends the file
 */
record GzipMark(long fileOffset, long dataOffset, boolean last) {
  /** Magic, deflate, the extra flag, no time, no system; then the extra field's own header. */
  private static final byte[] PREFIX = HexFormat.of().parseHex("1f8b08040000000000ff190053541500");

  private static final int BODY = 2 * Long.BYTES + 1;
  private static final int LENGTH = PREFIX.length + BODY + Integer.BYTES;

  byte[] toHeader() {
    ByteBuffer header = ByteBuffer.allocate(LENGTH).order(ByteOrder.LITTLE_ENDIAN);
    header.put(PREFIX).putLong(fileOffset).putLong(dataOffset).put((byte) (last ? 1 : 0));
    return header.putInt(new Framing().checksum(header.array(), PREFIX.length, BODY)).array();
  }

  /** The mark of the member that starts at the window's next byte, if it has one. */
  static @Nullable GzipMark at(Window window) {
    if (!window.fill(LENGTH) || window.peek(0) != PREFIX[0]) {
      return null;
    }
    byte[] bytes = window.bytes();
    int body = window.start() + PREFIX.length;
    if (!Arrays.equals(bytes, window.start(), body, PREFIX, 0, PREFIX.length)
        || !new Framing().holds(bytes, body, BODY)) {
      return null;
    }
    long dataOffset = LittleEndian.getLong(bytes, body + Long.BYTES);
    return dataOffset < 0
        ? null
        : new GzipMark(LittleEndian.getLong(bytes, body), dataOffset, bytes[body + BODY - 1] != 0);
  }

  /** Moves the window to the first split point below {@code limit}, if there is one. */
  static @Nullable GzipMark find(Window window, long limit) {
    for (; window.offset() < limit && window.fill(LENGTH); window.skip(1)) {
      GzipMark mark = at(window);
      if (mark != null && mark.fileOffset == window.offset()) {
        return mark;
      }
    }
    return null;
  }
}
