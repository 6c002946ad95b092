package io.sparktensor.internal.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.UnsafeByteOperations;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Part of an array, from {@code start} up to {@code end}. */
@SuppressWarnings("ArrayRecordComponent") // A view, which is never compared.
public record Slice(byte[] bytes, int start, int end) {
  public static final Slice EMPTY = new Slice(new byte[0]);

  public Slice(byte[] bytes) {
    this(bytes, 0, bytes.length);
  }

  public int length() {
    return end - start;
  }

  public ByteBuffer view() {
    return ByteBuffer.wrap(bytes, start, length());
  }

  public byte[] copy() {
    return Arrays.copyOfRange(bytes, start, end);
  }

  public String text() {
    return new String(bytes, start, length(), UTF_8);
  }

  public boolean isUtf8() {
    return UnsafeByteOperations.unsafeWrap(bytes, start, length()).isValidUtf8();
  }
}
