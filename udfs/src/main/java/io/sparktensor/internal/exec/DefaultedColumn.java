package io.sparktensor.internal.exec;

import io.sparktensor.internal.convert.Appender;
import io.sparktensor.internal.convert.ScannedStrings;
import io.sparktensor.internal.spark.SparkCompat;
import io.sparktensor.internal.vector.Column;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NaNvl;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.jspecify.annotations.Nullable;

/**
 * A column as it is, or with a constant from {@code coalesce} or {@code fillna}, which needs no
 * generated code.
 *
 * @param byDefault a row of the one value that stands in for NULL, which may be NULL again
 * @param forNaN whether it stands in for NaN too
 */
record DefaultedColumn(InternalRow byDefault, boolean forNaN) implements FieldColumn.Kernel {
  /** Returns null for any other expression. */
  static @Nullable DefaultedColumn of(Expression field) {
    List<Expression> parts = SparkCompat.list(SparkCompat.invoke(field, "children"));
    Expression value = field;
    InternalRow byDefault = new GenericInternalRow(1);
    if (field instanceof Coalesce && parts.size() == 2 && parts.get(1) instanceof Literal given) {
      value = parts.get(0);
      byDefault.update(0, given.value());
    }
    if (value instanceof NaNvl unlessNaN
        && unlessNaN.left() instanceof BoundReference
        && unlessNaN.right() instanceof Literal other
        && other.value() == null) {
      return new DefaultedColumn(byDefault, true);
    }
    return value instanceof BoundReference ? new DefaultedColumn(byDefault, false) : null;
  }

  @Override
  public void add(
      ColumnVector vector, int from, int to, Column column, Appender appender, long maxBytes) {
    switch (column.type().id()) {
      case LONG -> addLongs(vector, from, to, column, appender);
      case FLOAT -> addFloats(vector, from, to, column, appender);
      case DOUBLE -> addDoubles(vector, from, to, column, appender);
      case STRING -> addStrings(vector, from, to, column, appender, maxBytes);
      default -> {
        ColumnarArray values = new ColumnarArray(vector, 0, to);
        for (int row = from; row < to && column.byteSize() <= maxBytes; row++) {
          if (vector.isNullAt(row)) {
            appender.add(byDefault, 0);
          } else {
            appender.add(values, row);
          }
        }
      }
    }
  }

  private void addLongs(ColumnVector vector, int from, int to, Column column, Appender appender) {
    for (int row = from; row < to; row++) {
      if (vector.isNullAt(row)) {
        appender.add(byDefault, 0);
      } else {
        column.addIntegral(vector.getLong(row));
      }
    }
  }

  private void addFloats(ColumnVector vector, int from, int to, Column column, Appender appender) {
    for (int row = from; row < to; row++) {
      boolean isNull = vector.isNullAt(row);
      float value = isNull ? 0 : vector.getFloat(row);
      if (isNull || (forNaN && Float.isNaN(value))) {
        appender.add(byDefault, 0);
      } else {
        column.addFloat(value);
      }
    }
  }

  private void addDoubles(ColumnVector vector, int from, int to, Column column, Appender appender) {
    for (int row = from; row < to; row++) {
      boolean isNull = vector.isNullAt(row);
      double value = isNull ? 0 : vector.getDouble(row);
      if (isNull || (forNaN && Double.isNaN(value))) {
        appender.add(byDefault, 0);
      } else {
        column.addDouble(value);
      }
    }
  }

  private void addStrings(
      ColumnVector vector, int from, int to, Column column, Appender appender, long maxBytes) {
    ScannedStrings strings = new ScannedStrings(vector);
    for (int row = from; row < to && column.offset(column.size()) <= maxBytes; row++) {
      if (vector.isNullAt(row)) {
        appender.add(byDefault, 0);
      } else {
        strings.addTo(column, row);
      }
    }
  }
}
