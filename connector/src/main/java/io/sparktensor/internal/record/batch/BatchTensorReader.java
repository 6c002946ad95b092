package io.sparktensor.internal.record.batch;

import io.sparktensor.internal.layout.Leaf;
import io.sparktensor.internal.leaf.DecodeErrors;
import io.sparktensor.internal.leaf.LeafReader;
import io.sparktensor.internal.leaf.RowReader;
import io.sparktensor.internal.leaf.Target;
import io.sparktensor.internal.record.example.CurrentRecord;
import io.sparktensor.internal.record.example.TensorFeature;
import io.sparktensor.internal.vector.Column;
import io.sparktensor.internal.vector.NestedTensor;
import io.sparktensor.tensor.TensorList;
import io.sparktensor.tensor.TensorValue;
import org.jspecify.annotations.Nullable;

/** Reads a leaf from the tensor that holds it for all the rows of a {@code Batch} record. */
final class BatchTensorReader extends LeafReader {
  private final CurrentRecord record;
  private final TensorFeature feature;
  private final boolean shaped;
  private final Validity validity;
  private @Nullable NestedTensor current;

  BatchTensorReader(Target target, CurrentRecord record, Leaf leaf) {
    super(target);
    this.record = record;
    this.feature = new TensorFeature(record, leaf.key(), target.key);
    this.shaped = leaf.shape() != null;
    this.validity = new Validity(record, leaf.key());
  }

  @Override
  public boolean read(int row) {
    int inRecord = record.firstRow() + row;
    NestedTensor tensor = tensorOf(inRecord);
    boolean valid = validity.test(row);
    if (valid) {
      tensor.addRows(inRecord, inRecord + 1);
    }
    return valid;
  }

  /** Takes each run of rows between nulls whole. */
  @Override
  protected RowReader.Node shortcut(Column column, RowReader.Node general) {
    return (index, rows) -> {
      target.begin(index);
      int first = record.firstRow();
      NestedTensor tensor = tensorOf(first);
      for (int row = 0, end; row < rows; row = end) {
        if (validity.test(row)) {
          end = validity.endOfRun(row, rows);
          target.begin(index + row);
          tensor.addRows(first + row, first + end);
        } else {
          end = row + 1;
          column.addNull();
        }
      }
    };
  }

  private NestedTensor tensorOf(int rowOfRecord) {
    if (rowOfRecord == 0 || current == null) {
      current = load();
    }
    return current;
  }

  private NestedTensor load() {
    TensorValue tensor = feature.get();
    if (tensor == null
        || tensor instanceof TensorList
        || tensor.shape().rank() == 0
        || tensor.shape().dim(0) != record.rows()) {
      throw DecodeErrors.wrongRowCount(target.key, record.rows());
    }
    return NestedTensor.ofRows(target.fit(tensor, shaped, record.rows()), target);
  }
}
