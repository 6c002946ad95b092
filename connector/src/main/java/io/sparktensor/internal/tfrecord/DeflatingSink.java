package io.sparktensor.internal.tfrecord;

import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.Deflater;

/** What the gzip and zlib sinks share: running a deflater into a stream. */
abstract class DeflatingSink implements RecordSink {
  private final OutputStream out;
  private final byte[] chunk = new byte[64 << 10];
  private long written;

  DeflatingSink(OutputStream out) {
    this.out = out;
  }

  /** Frees the deflaters' native memory. */
  abstract void release();

  final long bytesWritten() {
    return written;
  }

  final void emit(byte[] bytes, int length) throws IOException {
    out.write(bytes, 0, length);
    written += length;
  }

  final void deflate(Deflater deflater, byte[] bytes, int length) throws IOException {
    deflater.setInput(bytes, 0, length);
    while (!deflater.needsInput()) {
      emit(chunk, deflater.deflate(chunk));
    }
  }

  final void endStream(Deflater deflater) throws IOException {
    deflater.finish();
    while (!deflater.finished()) {
      emit(chunk, deflater.deflate(chunk));
    }
  }

  @Override
  public final void close() throws IOException {
    release();
    out.close();
  }
}
