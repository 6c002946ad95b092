package io.sparktensor.fuzz;

import io.sparktensor.internal.tfrecord.Framing;
import io.sparktensor.internal.tfrecord.RecordFile;
import io.sparktensor.internal.tfrecord.SeekableFile;
import java.io.ByteArrayOutputStream;
import java.util.List;

/** A file in memory, whose reads return at most {@code maxRead} bytes. */
final class ByteArrayFile implements SeekableFile {
  static final int MAX_RECORD_BYTES = 1 << 16;

  private final byte[] bytes;
  private final int maxRead;
  private long position;

  ByteArrayFile(byte[] bytes, int maxRead) {
    this.bytes = bytes;
    this.maxRead = maxRead;
  }

  /** The bytes of an uncompressed file. */
  static byte[] framed(List<byte[]> records) {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    for (byte[] record : records) {
      byte[] frame = new byte[record.length + Framing.OVERHEAD];
      System.arraycopy(record, 0, frame, Framing.HEADER, record.length);
      new Framing().seal(frame, 0, record.length);
      file.writeBytes(frame);
    }
    return file.toByteArray();
  }

  RecordFile records(boolean verifyChecksums) {
    return new RecordFile(this, MAX_RECORD_BYTES, verifyChecksums);
  }

  @Override
  public String name() {
    return "fuzzed";
  }

  @Override
  public long length() {
    return bytes.length;
  }

  @Override
  public void seek(long to) {
    FuzzTarget.check(to >= 0 && to <= bytes.length, "seeks stay inside the file");
    position = to;
  }

  @Override
  public int read(byte[] into, int at, int count) {
    if (position == bytes.length) {
      return -1;
    }
    int length = (int) Math.min(Math.min(count, maxRead), bytes.length - position);
    System.arraycopy(bytes, (int) position, into, at, length);
    position += length;
    return length;
  }
}
