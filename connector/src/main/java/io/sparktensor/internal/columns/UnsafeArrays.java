package io.sparktensor.internal.columns;

import io.sparktensor.tensor.DType;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.unsafe.Platform;

/**
 * Block access to Spark's arrays. An UnsafeArrayData is a count, a bit for each null, then slots.
 */
public final class UnsafeArrays {
  private UnsafeArrays() {}

  /** Returns the index of the first null, or -1. */
  public static int firstNull(ArrayData array) {
    int count = array.numElements();
    if (array instanceof UnsafeArrayData unsafe) {
      for (int word = 0; word < (count + 63L) / 64; word++) {
        long nulls =
            Platform.getLong(unsafe.getBaseObject(), unsafe.getBaseOffset() + 8L * (1 + word));
        if (nulls != 0) {
          return 64 * word + Long.numberOfTrailingZeros(nulls);
        }
      }
      return -1;
    }
    for (int i = 0; i < count; i++) {
      if (array.isNullAt(i)) {
        return i;
      }
    }
    return -1;
  }

  /** Copies the elements of an array without nulls, which Spark stores as this primitive dtype. */
  static void copy(ArrayData array, DType dtype, byte[] out, int offset) {
    int count = array.numElements();
    long length = (long) count * dtype.byteWidth();
    Objects.checkFromIndexSize(offset, length, out.length);
    long target = (long) Platform.BYTE_ARRAY_OFFSET + offset;
    if (array instanceof UnsafeArrayData unsafe) {
      long slots = unsafe.getBaseOffset() + UnsafeArrayData.calculateHeaderPortionInBytes(count);
      Platform.copyMemory(unsafe.getBaseObject(), slots, out, target, length);
      return;
    }
    switch (dtype) {
      case BOOL ->
          Platform.copyMemory(
              array.toBooleanArray(), Platform.BOOLEAN_ARRAY_OFFSET, out, target, length);
      case INT8 ->
          Platform.copyMemory(array.toByteArray(), Platform.BYTE_ARRAY_OFFSET, out, target, length);
      case INT16 ->
          Platform.copyMemory(
              array.toShortArray(), Platform.SHORT_ARRAY_OFFSET, out, target, length);
      case INT32 ->
          Platform.copyMemory(array.toIntArray(), Platform.INT_ARRAY_OFFSET, out, target, length);
      case INT64 ->
          Platform.copyMemory(array.toLongArray(), Platform.LONG_ARRAY_OFFSET, out, target, length);
      case FLOAT32 ->
          Platform.copyMemory(
              array.toFloatArray(), Platform.FLOAT_ARRAY_OFFSET, out, target, length);
      case FLOAT64 ->
          Platform.copyMemory(
              array.toDoubleArray(), Platform.DOUBLE_ARRAY_OFFSET, out, target, length);
      default -> throw new IllegalStateException("Spark has no primitive for " + dtype);
    }
  }

  /** Returns the bytes of an array's count, null bits and slots. */
  static long fixedSize(long count, int slotWidth) {
    return UnsafeArrayData.calculateHeaderPortionInBytes(count) + padded(count * slotWidth);
  }

  static long padded(long length) {
    return (length + 7) & ~7L;
  }

  /** Starts an array without nulls in zeroed memory, and returns where its slots begin. */
  static int start(ByteBuffer out, int array, int count) {
    out.putLong(array, count);
    return array + UnsafeArrayData.calculateHeaderPortionInBytes(count);
  }

  /** Points a slot at a value of variable length, which lies later in the same array. */
  static void point(ByteBuffer out, int array, int slot, int value, int length) {
    out.putLong(slot, (long) (value - array) << 32 | length);
  }
}
