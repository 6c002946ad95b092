package io.sparktensor.internal.columns;

import io.sparktensor.tensor.Tensor;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;

/** One array in Spark's unsafe format: its size, and how to write it into zeroed memory. */
interface ArrayLayout {
  long size();

  /** Writes the array at a position, and returns where it ends. */
  int write(ByteBuffer out, int position);

  /** An array of arrays. */
  record Arrays(int count, IntFunction<ArrayLayout> children) implements ArrayLayout {
    @Override
    public long size() {
      long size = UnsafeArrays.fixedSize(count, Long.BYTES);
      for (int i = 0; i < count; i++) {
        size += children.apply(i).size();
      }
      return size;
    }

    @Override
    public int write(ByteBuffer out, int position) {
      int slots = UnsafeArrays.start(out, position, count);
      int next = slots + count * Long.BYTES;
      for (int i = 0; i < count; i++) {
        int end = children.apply(i).write(out, next);
        UnsafeArrays.point(out, position, slots + i * Long.BYTES, next, end - next);
        next = end;
      }
      return next;
    }
  }

  /** An innermost array: {@code count} elements of a tensor, from index {@code from} on. */
  record Elements(ElementWriter writer, Tensor values, int from, int count) implements ArrayLayout {
    @Override
    public long size() {
      return writer.size(values, from, count);
    }

    @Override
    public int write(ByteBuffer out, int position) {
      return writer.write(values, from, count, out, position);
    }
  }
}
