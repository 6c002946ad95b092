package io.sparktensor.internal.vector;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;

/** Owns a set of {@link Column}s and the allocator behind them. */
public final class ColumnMemory implements AutoCloseable {
  /** Far above any batch that the record limit allows; it stops a runaway before the host does. */
  private static final long MEMORY_LIMIT = 16L << 30;

  private static final int INITIAL_CAPACITY = 16;

  private final BufferAllocator allocator;
  private final List<Column> roots = new ArrayList<>();

  private boolean closed;

  public ColumnMemory(String owner) {
    allocator = ArrowMemory.newAllocator(owner, MEMORY_LIMIT);
  }

  /** Adds an empty column, which lives until this is closed. */
  public Column add(Type type) {
    FieldVector vector = ArrowTypes.columnField(roots.size(), type).createVector(allocator);
    shrink(vector);
    vector.allocateNew();
    Column column = new Column(type, vector);
    roots.add(column);
    return column;
  }

  /** Arrow's default is 4,096 values, and five times more for each level of lists. */
  private static void shrink(FieldVector vector) {
    vector.setInitialCapacity(INITIAL_CAPACITY);
    vector.getChildrenFromFields().forEach(ColumnMemory::shrink);
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      roots.forEach(root -> root.vector.close());
      allocator.close();
    }
  }
}
