package io.sparktensor.internal.leaf;

import io.sparktensor.internal.vector.Column;
import io.sparktensor.internal.vector.TypeId;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** A scalar, or an array, map or vector together with all the leaves beneath it. */
final class ValueNode implements RowReader.Node {
  private final Column column;
  private final LeafReader[] leaves;
  private final boolean hasStructs;
  private final Set<Column> missing = new HashSet<>();

  ValueNode(Column column, List<LeafReader> leaves) {
    this.column = column;
    this.leaves = leaves.toArray(LeafReader[]::new);
    leaves.stream().map(leaf -> leaf.target.missing).filter(Objects::nonNull).forEach(missing::add);
    this.hasStructs = !column.type().innermost().children().isEmpty();
  }

  @Override
  public void read(int index, int rows) {
    for (int row = 0; row < rows; row++) {
      boolean present = false;
      for (LeafReader leaf : leaves) {
        leaf.target.begin(index + row);
        present |= leaf.read(row);
      }
      if (!present) {
        column.addNull();
      } else if (hasStructs) {
        fill(column, index + row + 1);
        for (LeafReader leaf : leaves) {
          leaf.target.checkComplete();
        }
      }
    }
  }

  /** Adds the structs that the leaves imply, and nulls for the fields that the record lacks. */
  private void fill(Column column, int size) {
    boolean isList = column.type().is(TypeId.ARRAY) || column.type().is(TypeId.MAP);
    int fields = isList || missing.contains(column) ? 0 : column.type().children().size();
    while (column.size() < size) {
      if (fields > 0) {
        column.addStruct();
      } else {
        column.addNull();
      }
    }
    for (int i = 0; i < (isList ? 1 : fields); i++) {
      fill(column.getChild(i), isList ? column.offset(size) : size);
    }
  }
}
