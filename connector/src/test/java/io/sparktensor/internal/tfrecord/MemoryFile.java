package io.sparktensor.internal.tfrecord;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** A file in memory, which gives short reads as a network does, and counts what is asked of it. */
public final class MemoryFile implements SeekableFile {
  private final byte[] bytes;
  private final int longestRead;
  private int position;
  int seeks;

  public MemoryFile(byte[] bytes, int longestRead) {
    this.bytes = bytes;
    this.longestRead = longestRead;
  }

  public static RecordFile records(byte[] bytes) {
    return new MemoryFile(bytes, 1021).records();
  }

  RecordFile records() {
    return new RecordFile(this, 256 << 20, true);
  }

  /** Our gzip, with a new member after every {@code memberBytes}. */
  static byte[] markedGzip(List<byte[]> payloads, int memberBytes, Integer level) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (RecordSink sink = new GzipSink(out, level, memberBytes)) {
      for (byte[] payload : payloads) {
        byte[] frame = Frames.of(payload);
        sink.write(frame, frame.length);
      }
      sink.finish();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }

  /** The payloads in hex, which compares by content. */
  static List<String> drain(RecordReader reader, boolean lenient) {
    List<String> payloads = new ArrayList<>();
    try (reader) {
      while (true) {
        try {
          if (!reader.next()) {
            return payloads;
          }
          payloads.add(HexFormat.of().formatHex(reader.buffer(), reader.start(), reader.end()));
        } catch (DamagedFileException e) {
          if (!lenient) {
            throw e;
          }
          reader.skipDamage();
        }
      }
    }
  }

  static List<String> hex(List<byte[]> payloads) {
    return payloads.stream().map(HexFormat.of()::formatHex).toList();
  }

  @Override
  public String name() {
    return "memory.tfrecord";
  }

  @Override
  public long length() {
    return bytes.length;
  }

  @Override
  public void seek(long to) {
    seeks++;
    position = (int) to;
  }

  @Override
  public int read(byte[] into, int at, int length) {
    if (position >= bytes.length) {
      return -1;
    }
    int count = Math.min(Math.min(length, longestRead), bytes.length - position);
    System.arraycopy(bytes, position, into, at, count);
    position += count;
    return count;
  }
}
