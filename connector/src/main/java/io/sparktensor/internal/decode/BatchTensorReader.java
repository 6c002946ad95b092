package io.sparktensor.internal.decode;

import org.jspecify.annotations.Nullable;

/** Reads a leaf from the tensor that holds it for all the rows of a {@code Batch} record. */
final class BatchTensorReader extends LeafReader {
  private final CurrentRecord record;
  private final int slot;
  private final boolean shaped;
  private final Validity validity;
  private @Nullable NestedTensor tensor;

  BatchTensorReader(Target target, CurrentRecord record, String key, boolean shaped) {
    super(target);
    this.record = record;
    this.slot = record.contextKeys.want(key);
    this.shaped = shaped;
    this.validity = new Validity(record, key);
  }

  @Override
  boolean read() {
    if (record.row == 0) {
      tensor = record.tensorAt(slot, target.key);
    }
    if (tensor == null || !tensor.hasRows(record.rowCount)) {
      throw DecodeErrors.wrongRowCount(target.key, record.rowCount);
    }
    boolean valid = validity.getAsBoolean();
    if (valid) {
      tensor.addTo(target, 1, record.row, shaped);
    }
    return valid;
  }
}
