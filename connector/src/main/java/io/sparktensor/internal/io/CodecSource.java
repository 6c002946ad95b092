package io.sparktensor.internal.io;

import io.sparktensor.internal.tfrecord.ByteSource;
import io.sparktensor.internal.tfrecord.DamagedStreamException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.jspecify.annotations.Nullable;

/** A file as a Hadoop codec decodes it. Whatever the codec itself throws means damage. */
final class CodecSource implements ByteSource {
  private final CompressionCodec codec;
  private final ByteSource file;
  private @Nullable InputStream decoded;
  private @Nullable DamagedStreamException damage;

  CodecSource(CompressionCodec codec, ByteSource file) {
    this.codec = codec;
    this.file = file;
  }

  @Override
  public int read(byte[] into, int at, int length) {
    if (damage != null) {
      throw damage;
    }
    try {
      if (decoded == null) {
        decoded = codec.createInputStream(new BufferedInputStream(new Borrowed()));
      }
      return decoded.read(into, at, length);
    } catch (UncheckedIOException storageFailure) {
      throw storageFailure;
    } catch (IOException | RuntimeException e) {
      damage =
          new DamagedStreamException(
              codec.getClass().getSimpleName() + " cannot decode it (" + e + ")");
      throw damage;
    }
  }

  @Override
  public void close() {
    try {
      if (decoded != null) {
        decoded.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The file as a stream whose closing leaves it open. */
  private final class Borrowed extends InputStream {
    @Override
    public int read() {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int at, int length) {
      return file.read(into, at, length);
    }
  }
}
