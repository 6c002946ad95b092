package io.sparktensor.internal.convert;

import io.sparktensor.internal.vector.Column;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The strings of a scan's current batch, on their way into a column. */
public final class ScannedStrings {
  private final ColumnVector vector;

  /** The array that all of them lie in, if there is one. Then no object is made for a string. */
  private final byte @Nullable [] all;

  public ScannedStrings(ColumnVector vector) {
    this.vector = vector;
    this.all =
        vector instanceof OnHeapColumnVector onHeap && !onHeap.hasDictionary()
            ? onHeap.arrayData().getByteBuffer(0, 0).array()
            : null;
  }

  /** Appends a row that is not null, and returns its length. */
  public int addTo(Column column, int row) {
    if (all == null) {
      return add(vector.getUTF8String(row), column);
    }
    OnHeapColumnVector onHeap = (OnHeapColumnVector) vector;
    int length = onHeap.getArrayLength(row);
    column.addBytes(all, onHeap.getArrayOffset(row), length);
    return length;
  }

  static int add(UTF8String value, Column column) {
    Object base = value.getBaseObject();
    int length = value.numBytes();
    if (length == Long.BYTES) {
      column.addWord(Platform.getLong(base, value.getBaseOffset()), length);
    } else {
      Platform.copyMemory(
          base, value.getBaseOffset(), null, column.addRoomForBytes(length), length);
    }
    return length;
  }
}
