package io.sparktensor.internal.container;

import io.sparktensor.internal.protobuf.LittleEndian;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The header of a gzip member in file format 1, where a file is many members. Its extra field says
 * that the member starts on a record.
 *
 * @param fileOffset where the member was written; a copy of the header anywhere else, as inside a
 *     payload, is therefore no split point
 * @param dataOffset how many uncompressed bytes come before the member
 * @param last whether this is the empty member that ends the file
 */
record MemberMark(long fileOffset, long dataOffset, boolean last) {
  /** Magic, deflate, the extra flag, no time, no system; then the extra field's own header. */
  private static final byte[] PREFIX = HexFormat.of().parseHex("1f8b08040000000000ff190053541500");

  private static final int BODY = 2 * Long.BYTES + 1;
  private static final int LENGTH = PREFIX.length + BODY + Integer.BYTES;

  /** The mark of the member that starts at the window's next byte, if it has one. */
  static @Nullable MemberMark at(Window window) {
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
        : new MemberMark(
            LittleEndian.getLong(bytes, body), dataOffset, bytes[body + BODY - 1] != 0);
  }

  /** The same, if it was written there. */
  static @Nullable MemberMark inPlace(Window window) {
    MemberMark mark = at(window);
    return mark != null && mark.fileOffset == window.offset() ? mark : null;
  }
}
