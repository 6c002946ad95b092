package io.sparktensor.internal.record.batch;

import io.sparktensor.internal.layout.Keys;
import io.sparktensor.internal.leaf.DecodeErrors;
import io.sparktensor.internal.record.example.CurrentRecord;
import io.sparktensor.internal.record.example.TensorFeature;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorValue;
import java.nio.ByteBuffer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Which rows of a {@code Batch} are not null in one column. Ask of the first row first. */
final class Validity implements IntPredicate {
  private final CurrentRecord record;
  private final String key;
  private final TensorFeature feature;
  private @Nullable ByteBuffer flags;

  Validity(CurrentRecord record, String column) {
    this.record = record;
    this.key = Keys.valid(column);
    this.feature = new TensorFeature(record, key, key);
  }

  @Override
  public boolean test(int row) {
    if (record.firstRow() + row == 0) {
      flags = load();
    }
    return flags == null || flags.get(record.firstRow() + row) != 0;
  }

  /** Where the run of rows that are not null ends, which starts at a row that has been tested. */
  int endOfRun(int row, int rows) {
    int end = flags == null ? rows : row;
    while (flags != null && end < rows && flags.get(record.firstRow() + end) != 0) {
      end++;
    }
    return end;
  }

  private @Nullable ByteBuffer load() {
    TensorValue value = feature.get();
    if (value == null) {
      return null;
    } else if (value instanceof Tensor tensor
        && tensor.dtype() == DType.BOOL
        && tensor.shape().equals(Shape.of(record.rows()))) {
      return tensor.buffer();
    }
    throw DecodeErrors.wrongRowCount(key, record.rows());
  }
}
