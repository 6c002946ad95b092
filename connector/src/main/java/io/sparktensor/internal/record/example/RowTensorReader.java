package io.sparktensor.internal.record.example;

import io.sparktensor.internal.leaf.DecodeErrors;
import io.sparktensor.internal.leaf.LeafReader;
import io.sparktensor.internal.leaf.MalformedRecordException;
import io.sparktensor.internal.leaf.Target;
import io.sparktensor.internal.vector.NestedTensor;
import io.sparktensor.tensor.TensorException;
import io.sparktensor.tensor.TensorValue;

/** Reads a leaf whose value in each row is one tensor. */
final class RowTensorReader extends LeafReader {
  private final CurrentRecord record;
  private final int slot;
  private final boolean shaped;

  RowTensorReader(Target target, CurrentRecord record, String key, boolean shaped) {
    super(target);
    this.record = record;
    this.slot = record.want(key);
    this.shaped = shaped;
  }

  @Override
  public boolean read(int row) {
    TensorValue tensor = record.tensorAt(slot, target.key);
    if (tensor == null) {
      return false;
    }
    try {
      NestedTensor.add(target.fit(tensor, shaped), target, record.maxTensorBytes);
    } catch (MalformedRecordException e) {
      throw e;
    } catch (TensorException e) {
      throw DecodeErrors.badTensor(target.key, e);
    }
    return true;
  }
}
