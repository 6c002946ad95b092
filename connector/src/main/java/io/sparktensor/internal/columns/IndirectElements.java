package io.sparktensor.internal.columns;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Tensor;
import java.nio.ByteBuffer;
import org.apache.spark.sql.types.DataType;

/** Types whose slots point at values further on. */
abstract class IndirectElements extends ElementWriter {
  private static final long serialVersionUID = 1L;

  IndirectElements(DataType type, DType dtype) {
    super(type, dtype);
  }

  /** Returns the room that a value needs, before padding. */
  abstract int room(Tensor values, int index);

  /** Writes a value, and returns its length. */
  abstract int put(Tensor values, int index, ByteBuffer out, int position);

  @Override
  long size(Tensor values, int from, int count) {
    long size = UnsafeArrays.fixedSize(count, Long.BYTES);
    for (int i = from; i < from + count; i++) {
      size += UnsafeArrays.padded(room(values, i));
    }
    return size;
  }

  @Override
  int write(Tensor values, int from, int count, ByteBuffer out, int array) {
    int slots = UnsafeArrays.start(out, array, count);
    int next = slots + count * Long.BYTES;
    for (int i = 0; i < count; i++) {
      int length = put(values, from + i, out, next);
      UnsafeArrays.point(out, array, slots + i * Long.BYTES, next, length);
      next += (int) UnsafeArrays.padded(length);
    }
    return next;
  }
}
