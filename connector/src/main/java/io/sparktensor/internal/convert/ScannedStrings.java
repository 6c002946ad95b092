package io.sparktensor.internal.convert;

import io.sparktensor.internal.vector.Column;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The strings of a scan's current batch, on their way into a column. */
public final class ScannedStrings {
  private ScannedStrings() {}

  /**
   * Appends {@code rows[from]} up to {@code rows[to]}, and stops early once the column has grown by
   * {@code room} bytes.
   *
   * @param nulls appends what stands for a null
   */
  public static void add(
      ColumnVector vector, int[] rows, int from, int to, Column column, Runnable nulls, long room) {
    byte[] all = arrayOfAll(vector);
    boolean lookedUp = vector instanceof WritableColumnVector own && own.hasDictionary();
    long end = sizeOf(column) + room;
    for (int i = from; i < to && sizeOf(column) < end; i++) {
      int row = rows[i];
      if (vector.isNullAt(row)) {
        nulls.run();
      } else if (lookedUp) {
        column.addBytes(vector.getBinary(row));
      } else if (all != null) {
        OnHeapColumnVector onHeap = (OnHeapColumnVector) vector;
        column.addBytes(all, onHeap.getArrayOffset(row), onHeap.getArrayLength(row));
      } else {
        add(vector.getUTF8String(row), column);
      }
    }
  }

  /** As {@link Column#byteSize}, which has to ask what the column holds. */
  private static long sizeOf(Column strings) {
    return (long) Integer.BYTES * strings.size() + strings.offset(strings.size());
  }

  /** The array that all strings lie in, if there is one. Then no object is made for a string. */
  private static byte @Nullable [] arrayOfAll(ColumnVector vector) {
    return vector instanceof OnHeapColumnVector onHeap && !onHeap.hasDictionary()
        ? onHeap.arrayData().getByteBuffer(0, 0).array()
        : null;
  }

  static void add(UTF8String value, Column column) {
    Object base = value.getBaseObject();
    int length = value.numBytes();
    if (length == Long.BYTES) {
      column.addWord(Platform.getLong(base, value.getBaseOffset()), length);
    } else {
      Platform.copyMemory(
          base, value.getBaseOffset(), null, column.addRoomForBytes(length), length);
    }
  }
}
