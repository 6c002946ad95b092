package io.sparktensor.internal.container;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** An open file on this machine, or on any file system of the JDK's. */
public final class LocalFile implements SeekableFile {
  private final Path path;
  private final SeekableByteChannel channel;
  private long bytesRead;

  private interface Access {
    long run() throws IOException;
  }

  public LocalFile(Path path) throws IOException {
    this.path = path;
    this.channel = Files.newByteChannel(path);
  }

  public long bytesRead() {
    return bytesRead;
  }

  @Override
  public String name() {
    return path.toString();
  }

  @Override
  public long length() {
    return unchecked(channel::size);
  }

  @Override
  public void seek(long position) {
    unchecked(() -> channel.position(position).position());
  }

  @Override
  public int read(byte[] into, int at, int length) {
    int count = (int) unchecked(() -> channel.read(ByteBuffer.wrap(into, at, length)));
    bytesRead += Math.max(0, count);
    return count;
  }

  @Override
  public void close() {
    unchecked(
        () -> {
          channel.close();
          return 0;
        });
  }

  private long unchecked(Access access) {
    try {
      return access.run();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + path + ": " + e.getMessage(), e);
    }
  }
}
