package io.sparktensor.internal.decode;

import io.sparktensor.internal.layout.Keys;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Whether the current row of a {@code Batch} is not null in one column. Ask it of every row. */
final class Validity implements BooleanSupplier {
  private final CurrentRecord record;
  private final String key;
  private final int slot;
  private @Nullable NestedTensor flags;

  Validity(CurrentRecord record, String column) {
    this.record = record;
    this.key = Keys.valid(column);
    this.slot = record.contextKeys.want(key);
  }

  @Override
  public boolean getAsBoolean() {
    if (record.row == 0) {
      flags = record.tensorAt(slot, key);
      if (flags != null && !flags.isFlagsFor(record.rowCount)) {
        throw DecodeErrors.wrongRowCount(key, record.rowCount);
      }
    }
    return flags == null || flags.flag(record.row);
  }
}
