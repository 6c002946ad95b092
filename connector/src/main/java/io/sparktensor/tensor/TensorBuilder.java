package io.sparktensor.tensor;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Fills a new tensor, in row-major order, with elements of others. What is left over is zeros. */
final class TensorBuilder {
  /** The longest array that every JVM can allocate. */
  static final int MAX_BYTES = Integer.MAX_VALUE - 8;

  private final DType dtype;
  private final Shape shape;
  private final int @Nullable [] offsets;
  private byte[] bytes;
  private int byteCount;
  private int count;

  TensorBuilder(DType dtype, Shape shape) {
    this.dtype = dtype;
    this.shape = shape;
    this.bytes = allocate(dtype, shape).array();
    this.offsets = dtype.isFixedWidth() ? null : new int[(int) shape.numElements() + 1];
  }

  /** Returns zeroed room for the elements; for strings, none. */
  static ByteBuffer allocate(DType dtype, Shape shape) {
    int bytesEach = dtype.isFixedWidth() ? dtype.byteWidth() : Integer.BYTES;
    if (shape.numElements() > MAX_BYTES / bytesEach) {
      throw TensorErrors.tooLarge(dtype, shape);
    }
    return ByteBuffer.allocate((int) shape.numElements() * dtype.byteWidth()).order(LITTLE_ENDIAN);
  }

  /** Appends the elements of {@code source} from index {@code from} up to {@code to}. */
  TensorBuilder append(Tensor source, int from, int to) {
    int start = source.byteOffset(from);
    int length = source.byteOffset(to) - start;
    reserve(length);
    source.data().get(start, bytes, byteCount, length);
    for (int i = 1; offsets != null && i <= to - from; i++) {
      offsets[count + i] = byteCount + source.byteOffset(from + i) - start;
    }
    byteCount += length;
    count += to - from;
    return this;
  }

  /** Appends one element of {@code source} a number of times. */
  TensorBuilder repeat(Tensor source, int index, int times) {
    if (times == 0) {
      return this;
    }
    int start = source.byteOffset(index);
    int length = source.byteOffset(index + 1) - start;
    reserve((long) length * times);
    source.data().get(start, bytes, byteCount, length);
    int total = length * times;
    for (int done = length; done < total; done += Math.min(done, total - done)) {
      System.arraycopy(bytes, byteCount, bytes, byteCount + done, Math.min(done, total - done));
    }
    for (int i = 1; offsets != null && i <= times; i++) {
      offsets[count + i] = byteCount + i * length;
    }
    byteCount += total;
    count += times;
    return this;
  }

  Tensor build() {
    int length = bytes.length;
    if (offsets != null) {
      Arrays.fill(offsets, count, offsets.length, byteCount);
      length = byteCount;
    }
    ByteBuffer data = ByteBuffer.wrap(bytes, 0, length).slice().order(LITTLE_ENDIAN);
    return new Tensor(dtype, shape, data, offsets, null);
  }

  private void reserve(long length) {
    long needed = byteCount + length;
    if (needed > MAX_BYTES) {
      throw TensorErrors.tooLarge(dtype, shape);
    }
    if (needed > bytes.length) {
      bytes = Arrays.copyOf(bytes, (int) Math.min(Math.max(needed, 2L * bytes.length), MAX_BYTES));
    }
  }
}
