package io.sparktensor.internal.exec;

import java.util.Objects;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/** Copies of rows, in an Arrow vector of their bytes, while they wait for their batch's results. */
final class RowBuffer implements AutoCloseable {
  private final VarBinaryVector rows;
  private final UnsafeRow view;
  private int count;

  /** One row on its way in or out. It is as long as the longest. */
  private byte[] scratch = new byte[0];

  RowBuffer(int columns, BufferAllocator memory) {
    this.rows = new VarBinaryVector("rows", memory);
    this.view = new UnsafeRow(columns);
  }

  int count() {
    return count;
  }

  void add(UnsafeRow row) {
    int size = row.getSizeInBytes();
    if (size > scratch.length) {
      scratch = new byte[Math.max(size, 2 * scratch.length)];
    }
    row.writeToMemory(scratch, Platform.BYTE_ARRAY_OFFSET);
    rows.setSafe(count++, scratch, 0, size);
  }

  /** Returns a row, which is valid until the next call of any method. */
  UnsafeRow get(int index) {
    int start = rows.getStartOffset(Objects.checkIndex(index, count));
    int size = rows.getStartOffset(index + 1) - start;
    rows.getDataBuffer().getBytes(start, scratch, 0, size);
    view.pointTo(scratch, size);
    return view;
  }

  /** Returns the vector, complete. It stays this object's. */
  VarBinaryVector vector() {
    rows.setValueCount(count);
    return rows;
  }

  void clear() {
    count = 0;
    rows.setValueCount(0);
  }

  @Override
  public void close() {
    count = 0;
    rows.close();
  }
}
