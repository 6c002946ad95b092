package io.sparktensor.internal.container;

import java.util.Arrays;
import java.util.Objects;
import java.util.zip.Checksum;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * Decodes gzip or zlib streams that follow one another. Unlike the JDK's streams it refuses a cut
 * header and trailing bytes, and it can start and end at a {@link BlockMark} or a {@link
 * MemberMark}.
 */
final class InflatingSource implements ByteSource {
  private final SeekableFile file;
  private final Window stored;
  private final Wrapper wrapper;
  private final long end;
  private final boolean onlyBlocks;
  private final Inflater inflater = new Inflater(true);

  /** The uncompressed offset of the next byte, and of the first in its stream. */
  private long position;

  private long streamStart;

  /** Null if the stream was entered in its middle, which leaves the checking to the records. */
  private @Nullable Checksum checksum;

  private boolean insideStream;
  private boolean inBlocks;

  /** No block starts between the next stored byte and this offset. */
  private long clearUntil;

  private @Nullable MemberMark member;

  /** Where the next member's data must start; 0 if no marked member is owed. */
  private long owedDataOffset;

  /** Where to look for a mark, after damage. */
  private long searchFrom;

  private boolean ended;
  private @Nullable DamagedStreamException damage;

  /**
   * Reads from the window, up to the first mark at or after {@code end}.
   *
   * @param onlyBlocks whether the file starts with a block, so that no member's mark is in place
   */
  InflatingSource(SeekableFile file, Window stored, Wrapper wrapper, long end, boolean onlyBlocks) {
    this.onlyBlocks = onlyBlocks;
    this.file = file;
    this.stored = stored;
    this.wrapper = wrapper;
    this.end = end;
  }

  /** Moves to the first mark below {@code limit}, and returns its uncompressed offset, or -1. */
  long startAtMark(long limit) {
    if (onlyBlocks) {
      BlockMark.skipTo(stored, limit);
    }
    for (; stored.offset() < limit && stored.fill(1); stored.skip(1)) {
      BlockMark block = BlockMark.at(stored, 0);
      MemberMark marked = MemberMark.inPlace(stored);
      if (block != null || marked != null) {
        position = block != null ? block.dataOffset() : Objects.requireNonNull(marked).dataOffset();
        owedDataOffset = position;
        insideStream = block != null;
        inBlocks = insideStream;
        inflater.reset();
        streamStart = 0;
        clearUntil = 0;
        checksum = null;
        member = null;
        damage = null;
        return position;
      }
    }
    ended = true;
    return -1;
  }

  @Override
  public int read(byte[] into, int at, int length) {
    int count = 0;
    while (count == 0 && damage == null && !ended) {
      try {
        count = step(into, at, length);
      } catch (DamagedStreamException e) {
        damage = e;
      }
    }
    if (count == 0 && damage != null) {
      throw damage;
    } else if (checksum != null) {
      checksum.update(into, at, count);
    }
    position += count;
    return count > 0 ? count : -1;
  }

  private int step(byte[] into, int at, int length) {
    if (!insideStream) {
      beginStream();
    } else if (inflater.finished()) {
      endStream();
    } else {
      return inflate(into, at, length);
    }
    return 0;
  }

  private int inflate(byte[] into, int at, int length) {
    int given = nextInput();
    inflater.setInput(stored.bytes(), stored.start(), given);
    long before = inflater.getBytesWritten();
    try {
      int count = inflater.inflate(into, at, length);
      stored.skip(given - inflater.getRemaining());
      if (count == 0 && given == 0 && !inflater.finished()) {
        beginBlock();
      }
      return count;
    } catch (DataFormatException e) {
      // What was decoded before the damage is still delivered; the next read fails.
      damage =
          new DamagedStreamException("the compressed stream is damaged (" + e.getMessage() + ")");
      return (int) (inflater.getBytesWritten() - before);
    }
  }

  /** The inflater never sees past a mark, so damage in one block cannot spoil the next. */
  private int nextInput() {
    if (!inBlocks) {
      return stored.fill(1) ? stored.available() : 0;
    } else if (clearUntil <= stored.offset()) {
      clearUntil = stored.offset() + BlockMark.bytesBefore(stored);
    }
    return (int) (clearUntil - stored.offset());
  }

  private void beginBlock() {
    BlockMark block = BlockMark.at(stored, 0);
    if (block == null) {
      throw DamagedStreamException.cutShort();
    } else if (block.dataOffset() != position) {
      throw new DamagedStreamException("a compressed block is damaged");
    }
    ended = block.fileOffset() >= end;
    stored.skip(BlockMark.LENGTH);
    searchFrom = stored.offset();
    inflater.reset();
  }

  private void beginStream() {
    if (!stored.fill(1)) {
      if (owedDataOffset != 0) {
        throw new DamagedStreamException("the file is cut short: its end marker is missing");
      }
      ended = true;
      return;
    }
    member = MemberMark.at(stored);
    if ((member == null ? 0 : member.dataOffset()) != owedDataOffset) {
      throw new DamagedStreamException("a gzip member is missing, damaged or cut short");
    } else if (stored.offset() >= end && MemberMark.inPlace(stored) != null) {
      checkHandOver(stored.offset());
      return;
    }
    searchFrom = stored.offset() + 1;
    wrapper.skipHeader(stored);
    inflater.reset();
    checksum = wrapper.newChecksum();
    streamStart = position;
    insideStream = true;
    inBlocks = BlockMark.at(stored, 0) != null;
  }

  /** Repeats the next task's search, which must find the member that our chain has reached. */
  private void checkHandOver(long next) {
    moveTo(end);
    if (startAtMark(next) >= 0) {
      throw new DamagedStreamException("a record holds what looks like the start of a gzip member");
    }
  }

  private void endStream() {
    int length = wrapper.trailerLength;
    byte[] expected =
        wrapper.trailer(checksum == null ? 0 : checksum.getValue(), position - streamStart);
    int from = checksum == null ? Integer.BYTES : 0;
    int at = stored.need(length).start();
    if (!Arrays.equals(stored.bytes(), at + from, at + length, expected, from, length)) {
      throw new DamagedStreamException("the checksum of the compressed stream is wrong");
    }
    stored.skip(length);
    insideStream = false;
    owedDataOffset =
        member == null || member.last() ? 0 : member.dataOffset() + position - streamStart;
  }

  /** Goes on at the next mark: it is the only place where a record is known to start. */
  @Override
  public long recover() {
    moveTo(searchFrom);
    return startAtMark(Long.MAX_VALUE);
  }

  private void moveTo(long offset) {
    file.seek(offset);
    stored.restart(offset);
  }

  @Override
  public void close() {
    inflater.end();
  }
}
