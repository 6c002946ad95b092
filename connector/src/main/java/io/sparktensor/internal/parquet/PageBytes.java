package io.sparktensor.internal.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.bytes.BytesInput;

/** The bytes of a page, as a buffer on the heap. */
final class PageBytes {
  private PageBytes() {}

  /** Parquet's own {@code toByteBuffer} may copy what is in one piece already. */
  static ByteBuffer of(BytesInput bytes) throws IOException {
    int size = Math.toIntExact(bytes.size());
    return bytes.toInputStream().slice(size).slice().order(ByteOrder.LITTLE_ENDIAN);
  }
}
