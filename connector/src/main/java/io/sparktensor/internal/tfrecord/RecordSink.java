package io.sparktensor.internal.tfrecord;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.Deflater;
import org.jspecify.annotations.Nullable;

/** Where framed records go: a file, through its compression. */
public interface RecordSink extends Closeable {
  /** Writes the first {@code length} bytes, which are whole records. */
  void write(byte[] records, int length) throws IOException;

  /** Completes the file. Without this call a compressed file reads as cut short. */
  default void finish() throws IOException {}

  /** Writes records as they are. */
  static RecordSink plain(OutputStream out) {
    return new RecordSink() {
      @Override
      public void write(byte[] records, int length) throws IOException {
        out.write(records, 0, length);
      }

      @Override
      public void close() throws IOException {
        out.close();
      }
    };
  }

  /** Writes gzip that can be split. With no level, each member gets what suits its content. */
  static RecordSink gzip(OutputStream out, @Nullable Integer level) {
    return new GzipSink(out, level, GzipSink.MEMBER_BYTES);
  }

  /** Writes one zlib stream. */
  static RecordSink zlib(OutputStream out, @Nullable Integer level) {
    return new ZlibSink(out, level == null ? Deflater.DEFAULT_COMPRESSION : level);
  }
}
