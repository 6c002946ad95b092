package io.sparktensor.internal.tfrecord;

import io.sparktensor.internal.bytes.LittleEndian;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import org.jspecify.annotations.Nullable;

/** Writes gzip as {@linkplain GzipMark marked} members that each start on a record. */
final class GzipSink extends DeflatingSink {
  /** A member ends at the first write that takes it past this many uncompressed bytes. */
  static final int MEMBER_BYTES = 1 << 20;

  /** An empty deflate stream, then a trailer of zeros. */
  private static final byte[] EMPTY_MEMBER = {3, 0, 0, 0, 0, 0, 0, 0, 0, 0};

  private final int memberBytes;
  private final DeflateChoice choice;
  private final CRC32 crc = new CRC32();
  private @Nullable Deflater member;
  private long dataOffset;

  GzipSink(OutputStream out, @Nullable Integer level, int memberBytes) {
    super(out);
    this.memberBytes = memberBytes;
    choice = new DeflateChoice(level);
  }

  @Override
  public void write(byte[] records, int length) throws IOException {
    if (member == null) {
      member = choice.deflaterFor(records, length);
      crc.reset();
      writeHeader(false);
    }
    deflate(member, records, length);
    crc.update(records, 0, length);
    dataOffset += length;
    if (member.getBytesRead() >= memberBytes) {
      endMember(member);
    }
  }

  @Override
  public void finish() throws IOException {
    if (member != null) {
      endMember(member);
    }
    writeHeader(true);
    emit(EMPTY_MEMBER, EMPTY_MEMBER.length);
  }

  private void writeHeader(boolean last) throws IOException {
    byte[] header = new GzipMark(bytesWritten(), dataOffset, last).toHeader();
    emit(header, header.length);
  }

  private void endMember(Deflater deflater) throws IOException {
    endStream(deflater);
    byte[] trailer = new byte[2 * Integer.BYTES];
    LittleEndian.putInt(trailer, 0, (int) crc.getValue());
    LittleEndian.putInt(trailer, Integer.BYTES, (int) deflater.getBytesRead());
    emit(trailer, trailer.length);
    member = null;
  }

  @Override
  void release() {
    choice.close();
  }
}
