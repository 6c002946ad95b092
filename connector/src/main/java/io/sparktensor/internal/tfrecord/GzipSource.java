package io.sparktensor.internal.tfrecord;

import io.sparktensor.internal.bytes.LittleEndian;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Decodes gzip of any number of members. Unlike the JDK's stream it refuses a cut header and
 * trailing bytes, and in files that carry {@link GzipMark}s, a missing member.
 */
final class GzipSource extends InflatingSource {
  private static final int FIXED_HEADER = 10;
  private static final int TRAILER = 8;
  private static final int HAS_HEADER_CRC = 2;
  private static final int HAS_EXTRA = 4;
  private static final int HAS_NAME = 8;
  private static final int HAS_COMMENT = 16;

  private final SeekableFile file;
  private final long end;
  private final CRC32 crc = new CRC32();
  private long searchFrom;
  private @Nullable GzipMark mark;

  /** Where the next member's data must start; 0 if no marked member is owed. */
  private long nextDataOffset;

  /** Reads from the member that {@code stored} is at, up to a split point at or after end. */
  GzipSource(SeekableFile file, Window stored, long dataOffset, long end) {
    super(stored, true);
    this.file = file;
    this.end = end;
    this.nextDataOffset = dataOffset;
    this.searchFrom = stored.offset();
  }

  static boolean startsAt(Window bytes) {
    return bytes.fill(3) && bytes.peek(0) == 0x1f && bytes.peek(1) == 0x8b && bytes.peek(2) == 8;
  }

  @Override
  boolean beginStream() {
    if (!stored.fill(1)) {
      if (nextDataOffset != 0) {
        throw new DamagedStreamException("the file is cut short: its end marker is missing");
      }
      return false;
    }
    mark = GzipMark.at(stored);
    if ((mark == null ? 0 : mark.dataOffset()) != nextDataOffset) {
      throw new DamagedStreamException("a gzip member is missing, damaged or cut short");
    }
    long position = stored.offset();
    if (position >= end && mark != null && mark.fileOffset() == position) {
      checkHandOver(position);
      return false;
    }
    searchFrom = position + 1;
    skipHeader();
    crc.reset();
    return true;
  }

  /** Repeats the next task's search, which must find the member that our chain has reached. */
  private void checkHandOver(long next) {
    moveTo(end);
    if (GzipMark.find(stored, next) != null) {
      throw new DamagedStreamException("a record holds what looks like the start of a gzip member");
    }
  }

  private void skipHeader() {
    need(FIXED_HEADER);
    if (!startsAt(stored)) {
      throw new DamagedStreamException("the bytes after a gzip member are not gzip");
    }
    int flags = stored.peek(3);
    stored.skip(FIXED_HEADER);
    if ((flags & HAS_EXTRA) != 0) {
      need(2);
      skip(2 + (stored.peek(0) | stored.peek(1) << 8));
    }
    if ((flags & HAS_NAME) != 0) {
      skipText();
    }
    if ((flags & HAS_COMMENT) != 0) {
      skipText();
    }
    if ((flags & HAS_HEADER_CRC) != 0) {
      skip(2);
    }
  }

  private void skipText() {
    for (need(1); stored.peek(0) != 0; need(1)) {
      stored.skip(1);
    }
    stored.skip(1);
  }

  private void skip(int count) {
    need(count);
    stored.skip(count);
  }

  private void need(int count) {
    if (!stored.fill(count)) {
      throw cutShort();
    }
  }

  @Override
  void decoded(byte[] bytes, int at, int length) {
    crc.update(bytes, at, length);
  }

  @Override
  void endStream(long length) {
    need(TRAILER);
    if (LittleEndian.getInt(stored.bytes(), stored.start()) != (int) crc.getValue()
        || LittleEndian.getInt(stored.bytes(), stored.start() + 4) != (int) length) {
      throw new DamagedStreamException("the checksum of a gzip member is wrong");
    }
    stored.skip(TRAILER);
    nextDataOffset = mark == null || mark.last() ? 0 : mark.dataOffset() + length;
  }

  /** Goes on at the next marked member: it is the only place where a record is known to start. */
  @Override
  public long recover() {
    moveTo(searchFrom);
    GzipMark next = GzipMark.find(stored, Long.MAX_VALUE);
    if (next == null) {
      return -1;
    }
    resume();
    nextDataOffset = next.dataOffset();
    return nextDataOffset;
  }

  private void moveTo(long position) {
    file.seek(position);
    stored.restart(position);
  }
}
