package io.sparktensor.internal.exec;

import io.sparktensor.internal.convert.Appender;
import io.sparktensor.internal.convert.ScannedNumbers;
import io.sparktensor.internal.convert.ScannedStrings;
import io.sparktensor.internal.spark.SparkCompat;
import io.sparktensor.internal.vector.Column;
import io.sparktensor.internal.vector.TypeId;
import java.util.List;
import java.util.function.IntConsumer;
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
      ColumnVector vector, int[] rows, Column column, Appender appender, long maxBytes) {
    TypeId id = column.type().id();
    if (ScannedNumbers.suits(id)) {
      addNumbers(vector, rows, column);
      return;
    } else if (id == TypeId.STRING) {
      Runnable missing = () -> appender.add(byDefault, 0);
      ScannedStrings.add(vector, rows, 0, rows.length, column, missing, maxBytes + 1);
      return;
    }
    ColumnarArray values = new ColumnarArray(vector, 0, rows[rows.length - 1] + 1);
    for (int i = 0; i < rows.length && column.byteSize() <= maxBytes; i++) {
      if (vector.isNullAt(rows[i])) {
        appender.add(byDefault, 0);
      } else {
        appender.add(values, rows[i]);
      }
    }
  }

  private void addNumbers(ColumnVector vector, int[] rows, Column column) {
    TypeId id = column.type().id();
    long bits = byDefault.isNullAt(0) ? 0 : defaultBits(id);
    IntConsumer missing = byDefault.isNullAt(0) ? column::markNull : i -> column.setBits(i, bits);
    int first = column.size();
    ScannedNumbers.add(vector, rows, 0, rows.length, column, missing);
    for (int i = first; forNaN && i < column.size(); i++) {
      if (id == TypeId.FLOAT
          ? Float.isNaN(Float.intBitsToFloat(column.getInt(i)))
          : Double.isNaN(Double.longBitsToDouble(column.getLong(i)))) {
        missing.accept(i);
      }
    }
  }

  private long defaultBits(TypeId id) {
    return switch (id) {
      case FLOAT -> Float.floatToRawIntBits(byDefault.getFloat(0));
      case DOUBLE -> Double.doubleToRawLongBits(byDefault.getDouble(0));
      case INT -> byDefault.getInt(0);
      default -> byDefault.getLong(0);
    };
  }
}
