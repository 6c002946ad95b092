package io.sparktensor.internal.decode;

/** Reads a leaf whose value in each row is one tensor. */
final class RowTensorReader extends LeafReader {
  private final CurrentRecord record;
  private final int slot;
  private final boolean shaped;

  RowTensorReader(Target target, CurrentRecord record, String key, boolean shaped) {
    super(target);
    this.record = record;
    this.slot = record.contextKeys.want(key);
    this.shaped = shaped;
  }

  @Override
  boolean read() {
    NestedTensor tensor = record.tensorAt(slot, target.key);
    if (tensor != null) {
      tensor.addTo(target, 0, 0, shaped);
    }
    return tensor != null;
  }
}
