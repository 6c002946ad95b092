package io.sparktensor.internal.tfrecord;

import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.Deflater;

/** Writes one zlib stream. */
final class ZlibSink extends DeflatingSink {
  private final Deflater deflater;

  ZlibSink(OutputStream out, int level) {
    super(out);
    deflater = new Deflater(level);
  }

  @Override
  public void write(byte[] records, int length) throws IOException {
    deflate(deflater, records, length);
  }

  @Override
  public void finish() throws IOException {
    endStream(deflater);
  }

  @Override
  void release() {
    deflater.end();
  }
}
