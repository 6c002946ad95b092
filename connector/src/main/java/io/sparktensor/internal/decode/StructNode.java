package io.sparktensor.internal.decode;

import io.sparktensor.internal.batch.Column;
import java.util.function.BooleanSupplier;

/** A struct above any array. It is there if a field is, or if the record says so otherwise. */
final class StructNode implements RowReader.Node {
  private final Column column;
  private final RowReader.Node[] fields;
  private final BooleanSupplier presence;

  StructNode(Column column, RowReader.Node[] fields, BooleanSupplier presence) {
    this.column = column;
    this.fields = fields;
    this.presence = presence;
  }

  @Override
  public boolean read(int index) {
    boolean present = presence.getAsBoolean();
    for (RowReader.Node field : fields) {
      present |= field.read(index);
    }
    column.addStruct();
    if (!present) {
      column.markLastNull();
    }
    return present;
  }
}
