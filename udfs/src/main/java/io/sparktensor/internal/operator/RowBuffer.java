package io.sparktensor.internal.operator;

import io.sparktensor.internal.batch.ArrowMemory;
import java.util.Objects;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** Copies of rows, end to end in an Arrow buffer, while they wait for their batch's results. */
final class RowBuffer implements AutoCloseable {
  private final BufferAllocator memory = ArrowMemory.newAllocator("tensor-batch", Long.MAX_VALUE);
  private final long[] offsets;
  private final UnsafeRow view;
  private ArrowBuf bytes = memory.getEmpty();
  private int count;

  RowBuffer(int columns, int maxRows) {
    this.offsets = new long[maxRows + 1];
    this.view = new UnsafeRow(columns);
  }

  int count() {
    return count;
  }

  void add(UnsafeRow row) {
    long start = offsets[count];
    long end = start + row.getSizeInBytes();
    if (end > bytes.capacity()) {
      ArrowBuf larger = memory.buffer(Math.max(end, 2 * start));
      larger.setBytes(0, bytes, 0, start);
      bytes.close();
      bytes = larger;
    }
    row.writeToMemory(null, bytes.memoryAddress() + start);
    offsets[++count] = end;
  }

  /** Returns a view, which is valid until the next call of any method. */
  UnsafeRow get(int index) {
    long start = offsets[Objects.checkIndex(index, count)];
    view.pointTo(null, bytes.memoryAddress() + start, (int) (offsets[index + 1] - start));
    return view;
  }

  void clear() {
    count = 0;
  }

  @Override
  public void close() {
    clear();
    bytes.close();
    bytes = memory.getEmpty();
    memory.close();
  }
}
