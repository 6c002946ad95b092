package io.sparktensor.internal.vector;

import java.util.List;
import java.util.stream.IntStream;

/** The columns of some rows. */
public final class Table {
  private final List<Column> columns;
  private final Column[] variable;
  private final long[] leastRowBytes;
  private final long fixedRowBytes;

  /** An empty column for each field of a struct. */
  public Table(Type schema, ColumnMemory memory) {
    this(schema, memory, new long[schema.children().size()]);
  }

  /** The same, where a row of each column is to count as at least so many bytes. */
  public Table(Type schema, ColumnMemory memory, long[] leastRowBytes) {
    this.columns = schema.children().stream().map(memory::add).toList();
    int[] unfixed =
        IntStream.range(0, columns.size()).filter(i -> columns.get(i).width == 0).toArray();
    this.variable = IntStream.of(unfixed).mapToObj(columns::get).toArray(Column[]::new);
    this.leastRowBytes = IntStream.of(unfixed).mapToLong(i -> leastRowBytes[i]).toArray();
    this.fixedRowBytes = columns.stream().mapToLong(column -> column.width).sum();
  }

  public List<Column> columns() {
    return columns;
  }

  /** About how many bytes of values the columns hold, when each has so many rows. */
  public long byteSize(int rows) {
    long bytes = fixedRowBytes * rows;
    for (int i = 0; i < variable.length; i++) {
      bytes += Math.max(variable[i].byteSize(), leastRowBytes[i] * rows);
    }
    return bytes;
  }

  /** Drops the values from {@code rows} on, and keeps the memory. */
  public void truncate(int rows) {
    for (int i = 0; i < columns.size(); i++) {
      columns.get(i).truncate(rows);
    }
  }
}
