package io.sparktensor.internal.batch;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.spark.sql.types.DataType;

/** Owns a set of {@link Column}s and the allocator behind them. */
public final class Columns implements AutoCloseable {
  /** Far above any batch that the record limit allows; it stops a runaway before the host does. */
  private static final long MEMORY_LIMIT = 16L << 30;

  private final BufferAllocator allocator;
  private final List<Column> roots = new ArrayList<>();
  private final List<Column> variable = new ArrayList<>();
  private long fixedRowBytes;
  private boolean closed;

  public Columns(String owner) {
    allocator = ArrowMemory.newAllocator(owner, MEMORY_LIMIT);
  }

  /** Adds an empty column, which lives until this is closed. */
  public Column add(DataType type) {
    Column column = new Column(type, Vectors.create(type, allocator));
    roots.add(column);
    fixedRowBytes += column.width;
    if (column.width == 0) {
      variable.add(column);
    }
    return column;
  }

  /** About how many bytes of values the columns hold, when all have the same number of rows. */
  public long byteSize() {
    long bytes = roots.isEmpty() ? 0 : fixedRowBytes * roots.get(0).size();
    for (int i = 0; i < variable.size(); i++) {
      bytes += variable.get(i).byteSize();
    }
    return bytes;
  }

  /** Drops the values from {@code rows} on, and keeps the memory. */
  public void truncate(int rows) {
    for (int i = 0; i < roots.size(); i++) {
      roots.get(i).truncate(rows);
    }
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      roots.forEach(Column::release);
      allocator.close();
    }
  }
}
