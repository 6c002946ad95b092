package io.sparktensor.internal.exec;

import io.sparktensor.internal.convert.Appender;
import io.sparktensor.internal.predict.ScalarSource;
import io.sparktensor.internal.spark.SparkCompat;
import io.sparktensor.internal.vector.Column;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** A bound expression of one column, such as a column with a default, to be run down a batch. */
record FieldColumn(int column, Kernel kernel) {
  /** Appends the expression's value for some rows of its column, as a {@link ScalarSource} does. */
  interface Kernel {
    void add(ColumnVector vector, int[] rows, Column column, Appender appender, long maxBytes);
  }

  /** Returns null unless the expression reads exactly one column. */
  static @Nullable FieldColumn of(Expression field) {
    Set<Integer> columns = new HashSet<>();
    Expression alone = onFirstColumn(field, columns);
    return columns.size() == 1 ? new FieldColumn(columns.iterator().next(), compile(alone)) : null;
  }

  private static Kernel compile(Expression field) {
    Kernel plain = DefaultedColumn.of(field);
    if (plain != null) {
      return plain;
    }
    Object fields = SparkCompat.seq(List.of(field));
    UnsafeProjection compute =
        (UnsafeProjection) SparkCompat.invoke(UnsafeProjection.class, "create", fields);
    return (vector, rows, column, appender, maxBytes) -> {
      ColumnarBatch alone =
          new ColumnarBatch(new ColumnVector[] {vector}, rows[rows.length - 1] + 1);
      for (int i = 0; i < rows.length && column.byteSize() <= maxBytes; i++) {
        appender.add(compute.apply(alone.getRow(rows[i])), 0);
      }
    };
  }

  /** Fields that differ only in their column then share their generated code. */
  private static Expression onFirstColumn(Expression expression, Set<Integer> columns) {
    if (expression instanceof BoundReference column) {
      columns.add(column.ordinal());
      return new BoundReference(0, column.dataType(), true);
    }
    return expression.mapChildren(child -> onFirstColumn(child, columns));
  }

  ScalarSource over(ColumnarBatch batch, int[] rows) {
    return (into, appender, maxBytes) ->
        kernel.add(batch.column(column), rows, into, appender, maxBytes);
  }
}
