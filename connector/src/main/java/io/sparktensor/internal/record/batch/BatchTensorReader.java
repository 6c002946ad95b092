package io.sparktensor.internal.record.batch;

import io.sparktensor.internal.layout.Leaf;
import io.sparktensor.internal.leaf.DecodeErrors;
import io.sparktensor.internal.leaf.LeafReader;
import io.sparktensor.internal.leaf.RowReader;
import io.sparktensor.internal.leaf.Target;
import io.sparktensor.internal.record.example.CurrentRecord;
import io.sparktensor.internal.vector.Column;
import io.sparktensor.internal.vector.NestedTensor;
import io.sparktensor.tensor.TensorList;
import io.sparktensor.tensor.TensorValue;
import org.jspecify.annotations.Nullable;

/** Reads a leaf from the tensor that holds it for all the rows of a {@code Batch} record. */
final class BatchTensorReader extends LeafReader {
  private final CurrentRecord record;
  private final int slot;
  private final boolean shaped;
  private final Validity validity;
  private @Nullable NestedTensor current;

  BatchTensorReader(Target target, CurrentRecord record, Leaf leaf) {
    super(target);
    this.record = record;
    this.slot = record.want(leaf.key());
    this.shaped = leaf.shape() != null;
    this.validity = new Validity(record, leaf.key());
  }

  @Override
  public boolean read(int row) {
    if (row == 0 || current == null) {
      current = load();
    }
    boolean valid = validity.test(row);
    if (valid) {
      current.addRows(row, row + 1);
    }
    return valid;
  }

  /** Takes each run of rows between nulls whole. */
  @Override
  protected RowReader.Node shortcut(Column column, RowReader.Node general) {
    return (index, rows) -> {
      target.begin(index);
      NestedTensor tensor = load();
      for (int row = 0, end; row < rows; row = end) {
        if (validity.test(row)) {
          end = validity.endOfRun(row);
          target.begin(index + row);
          tensor.addRows(row, end);
        } else {
          end = row + 1;
          column.addNull();
        }
      }
    };
  }

  private NestedTensor load() {
    TensorValue tensor = record.tensorAt(slot, target.key);
    if (tensor == null
        || tensor instanceof TensorList
        || tensor.shape().rank() == 0
        || tensor.shape().dim(0) != record.rows()) {
      throw DecodeErrors.wrongRowCount(target.key, record.rows());
    }
    return NestedTensor.ofRows(target.fit(tensor, shaped, record.rows()), target);
  }
}
