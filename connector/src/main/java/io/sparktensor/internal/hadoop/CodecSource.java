package io.sparktensor.internal.hadoop;

import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.sparktensor.internal.container.ByteSource;
import io.sparktensor.internal.container.DamagedStreamException;
import io.sparktensor.tensor.TensorException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.jspecify.annotations.Nullable;

/** A file as a Hadoop codec decodes it. Whatever the codec throws is blamed on the file. */
final class CodecSource implements ByteSource {
  private final CompressionCodec codec;
  private final ByteSource file;
  private final InputStream stored = new BufferedInputStream(new Borrowed());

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
        decoded = open();
      }
      return decoded.read(into, at, length);
    } catch (UncheckedIOException | TensorException notTheContent) {
      throw notTheContent;
    } catch (IOException | RuntimeException e) {
      damage =
          new DamagedStreamException(
              name() + ", which its suffix names, cannot decode it (" + e + ")",
              "If it was written in another format, decompress it first. If it was not, restore it.");
      throw damage;
    }
  }

  /** Hadoop's own streams for these three codecs take a cut for the end of the file. */
  private InputStream open() throws IOException {
    if (codec instanceof SnappyCodec) {
      return new BlockStream(stored, new SnappyDecompressor());
    } else if (codec instanceof BZip2Codec) {
      return new BZip2CompressorInputStream(stored, true);
    } else if (codec instanceof Lz4Codec) {
      // The lz4 command and PyArrow write LZ4's frame format, under the suffix of Hadoop's.
      stored.mark(Integer.BYTES);
      byte[] magic = stored.readNBytes(Integer.BYTES);
      stored.reset();
      return FramedLZ4CompressorInputStream.matches(magic, magic.length)
          ? new FramedLZ4CompressorInputStream(stored, true)
          : new BlockStream(stored, new Lz4Decompressor());
    }
    try {
      codec.getDecompressorType();
    } catch (RuntimeException | LinkageError e) {
      throw new TensorException(
          "Its suffix names %s, which does not work here (%s). Install what that needs, or decompress the file first."
              .formatted(name(), e),
          e);
    }
    return codec.createInputStream(stored);
  }

  private String name() {
    return codec.getClass().getSimpleName();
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
