package io.sparktensor.internal.decode;

import io.sparktensor.internal.batch.Column;
import io.sparktensor.internal.columns.SparkTypes;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/** A scalar, or an array, map or vector together with all the leaves beneath it. */
final class ValueNode implements RowReader.Node {
  private final Column column;
  private final LeafReader[] leaves;
  private final boolean hasStructs;
  private final Set<Column> missing = new HashSet<>();

  ValueNode(Column column, List<LeafReader> leaves) {
    this.column = column;
    this.leaves = leaves.toArray(LeafReader[]::new);
    leaves.stream().map(LeafReader::missing).filter(Objects::nonNull).forEach(missing::add);
    DataType innermost = SparkTypes.innermost(column.dataType());
    this.hasStructs =
        innermost instanceof StructType
            || innermost instanceof MapType
            || innermost instanceof UserDefinedType;
  }

  @Override
  public boolean read(int index) {
    boolean present = false;
    for (LeafReader leaf : leaves) {
      leaf.target.begin(index);
      present |= leaf.read();
    }
    if (!present) {
      column.addNull();
    } else if (hasStructs) {
      fill(column, index + 1);
      for (LeafReader leaf : leaves) {
        leaf.target.checkComplete();
      }
    }
    return present;
  }

  /** Adds the structs that the leaves imply, and nulls for the fields that the record lacks. */
  private void fill(Column column, int size) {
    if (column.dataType() instanceof StructType struct && !missing.contains(column)) {
      while (column.size() < size) {
        column.addStruct();
      }
      for (int i = 0; i < struct.fields().length; i++) {
        fill(column.getChild(i), size);
      }
      return;
    }
    while (column.size() < size) {
      column.addNull();
    }
    if (column.dataType() instanceof ArrayType || column.dataType() instanceof MapType) {
      fill(column.getChild(0), column.offset(size));
    }
  }
}
