package io.sparktensor.internal.exec;

import io.sparktensor.internal.spark.SparkCompat;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** A bound expression of one column, such as a column with a default, to be run down a batch. */
record FieldColumn(int column, UnaryOperator<InternalRow> compute) {
  /** Returns null unless the expression reads exactly one column. */
  static @Nullable FieldColumn of(Expression field) {
    Set<Integer> columns = new HashSet<>();
    Expression alone = onFirstColumn(field, columns);
    return columns.size() == 1 ? new FieldColumn(columns.iterator().next(), compile(alone)) : null;
  }

  /** A column as it is, or with a default, needs no copy. */
  private static UnaryOperator<InternalRow> compile(Expression field) {
    List<Expression> parts = SparkCompat.list(SparkCompat.invoke(field, "children"));
    if (field instanceof BoundReference) {
      return row -> row;
    } else if (field instanceof Coalesce
        && parts.get(0) instanceof BoundReference
        && parts.size() == 2
        && parts.get(1) instanceof Literal constant) {
      InternalRow byDefault = new GenericInternalRow(new Object[] {constant.value()});
      return row -> row.isNullAt(0) ? byDefault : row;
    }
    Object fields = SparkCompat.seq(List.of(field));
    return ((UnsafeProjection) SparkCompat.invoke(UnsafeProjection.class, "create", fields))::apply;
  }

  /** Fields that differ only in their column then share their generated code. */
  private static Expression onFirstColumn(Expression expression, Set<Integer> columns) {
    if (expression instanceof BoundReference column) {
      columns.add(column.ordinal());
      return new BoundReference(0, column.dataType(), true);
    }
    return expression.mapChildren(child -> onFirstColumn(child, columns));
  }

  /** Gives the value for each row from {@code first} on, as a row of one field. */
  IntFunction<InternalRow> over(ColumnarBatch batch, int first) {
    ColumnarBatch alone =
        new ColumnarBatch(new ColumnVector[] {batch.column(column)}, batch.numRows());
    return row -> compute.apply(alone.getRow(first + row));
  }
}
