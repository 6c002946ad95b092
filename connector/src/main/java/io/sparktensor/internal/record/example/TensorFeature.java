package io.sparktensor.internal.record.example;

import io.sparktensor.internal.layout.ListKind;
import io.sparktensor.internal.leaf.DecodeErrors;
import io.sparktensor.internal.tensorproto.TensorViews;
import io.sparktensor.tensor.TensorException;
import io.sparktensor.tensor.TensorValue;
import org.jspecify.annotations.Nullable;

/** A feature that holds a tensor as its one bytes value. */
public final class TensorFeature {
  private final CurrentRecord record;
  final int slot;
  private final String column;
  private final TensorViews views;

  /** Asks for a key. Errors name the column. */
  public TensorFeature(CurrentRecord record, String key, String column) {
    this.record = record;
    this.slot = record.want(key);
    this.column = column;
    this.views = new TensorViews(record.maxTensorBytes);
  }

  /** A view of the current record's tensor, or null if it has no value. */
  public @Nullable TensorValue get() {
    return find() ? parse() : null;
  }

  /** Makes it the record's current {@link Feature}, and returns whether it has a value. */
  boolean find() {
    Feature feature = record.feature;
    if (!record.context.read(slot, feature) || feature.count() == 0) {
      return false;
    }
    if (feature.kind() != ListKind.BYTES || feature.count() > 1) {
      throw DecodeErrors.notOneTensor(column, feature.count(), feature.kind());
    }
    return true;
  }

  /** A view of what has just been found. */
  TensorValue parse() {
    Feature feature = record.feature;
    try {
      return views.read(feature.bytes(), feature.runStart(0), feature.runLength(0));
    } catch (TensorException e) {
      throw DecodeErrors.badTensor(column, e);
    }
  }
}
