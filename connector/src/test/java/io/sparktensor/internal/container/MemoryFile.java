package io.sparktensor.internal.container;

import java.util.Objects;

/** A file in memory, which gives short reads as a network does, and counts what is asked of it. */
public final class MemoryFile implements SeekableFile {
  private final byte[] bytes;
  private final int longestRead;
  private int position;
  int seeks;
  long bytesRead;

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
    position = (int) Objects.checkIndex(to, bytes.length + 1L);
  }

  @Override
  public int read(byte[] into, int at, int length) {
    if (position >= bytes.length) {
      return -1;
    }
    int count = Math.min(Math.min(length, longestRead), bytes.length - position);
    System.arraycopy(bytes, position, into, at, count);
    position += count;
    bytesRead += count;
    return count;
  }
}
