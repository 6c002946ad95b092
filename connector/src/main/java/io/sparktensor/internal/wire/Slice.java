package io.sparktensor.internal.wire;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Part of an array, from {@code start} up to {@code end}. */
final class Slice {
  static final Slice EMPTY = new Slice(new byte[0]);

  final byte[] bytes;
  final int start;
  final int end;

  Slice(byte[] bytes) {
    this(bytes, 0, bytes.length);
  }

  Slice(byte[] bytes, int start, int end) {
    this.bytes = bytes;
    this.start = start;
    this.end = end;
  }

  int length() {
    return end - start;
  }

  ByteBuffer view() {
    return ByteBuffer.wrap(bytes, start, length());
  }

  byte[] copy() {
    return Arrays.copyOfRange(bytes, start, end);
  }
}
