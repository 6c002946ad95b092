package io.sparktensor.internal.leaf;

import io.sparktensor.internal.vector.Column;
import java.util.function.IntPredicate;

/** A struct above any array. It is there if a field is, or if the record says so otherwise. */
final class StructNode implements RowReader.Node {
  private final Column column;
  private final RowReader.Node[] fields;
  private final IntPredicate presence;

  StructNode(Column column, RowReader.Node[] fields, IntPredicate presence) {
    this.column = column;
    this.fields = fields;
    this.presence = presence;
  }

  @Override
  public void read(int index, int rows) {
    for (RowReader.Node field : fields) {
      field.read(index, rows);
    }
    for (int row = 0; row < rows; row++) {
      boolean present = presence.test(row);
      for (int i = 0; !present && i < fields.length; i++) {
        present = !column.getChild(i).isNullAt(index + row);
      }
      column.addStruct();
      if (!present) {
        column.markLastNull();
      }
    }
  }
}
