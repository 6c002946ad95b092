package io.sparktensor.internal.record.example;

import io.sparktensor.internal.leaf.DecodeErrors;
import io.sparktensor.internal.leaf.LeafReader;
import io.sparktensor.internal.leaf.MalformedRecordException;
import io.sparktensor.internal.leaf.RowReader;
import io.sparktensor.internal.leaf.Target;
import io.sparktensor.internal.tensorproto.ShortScalars;
import io.sparktensor.internal.vector.Column;
import io.sparktensor.internal.vector.NestedTensor;
import io.sparktensor.internal.vector.ValueSink;
import io.sparktensor.tensor.TensorException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a leaf whose value in each row is one tensor. */
final class RowTensorReader extends LeafReader {
  private final CurrentRecord record;
  private final TensorFeature feature;
  private final boolean shaped;
  private final @Nullable RaggedShortcut ragged;

  RowTensorReader(Target target, CurrentRecord record, String key, boolean shaped) {
    super(target);
    this.record = record;
    this.feature = new TensorFeature(record, key, target.key);
    this.shaped = shaped;
    this.ragged = RaggedShortcut.of(target, record);
  }

  @Override
  protected RowReader.Node shortcut(Column column, RowReader.Node general) {
    ValueSink values = target.values();
    boolean asItIs =
        target.depth == 0
            && values != null
            && (column.type().isPrimitive() || values.takesAnyBytes());
    FeatureIndex features = record.context;
    int slot = feature.slot;
    return asItIs && record.maxTensorBytes >= ShortScalars.LEAST_LIMIT
        ? new ScalarNode(
            column,
            ScalarForm.inTensor(Objects.requireNonNull(column.type().dtype())),
            features,
            slot,
            () -> !features.has(slot),
            general)
        : general;
  }

  @Override
  public boolean read(int row) {
    if (!feature.find()) {
      return false;
    }
    Feature found = record.feature;
    try {
      if (ragged == null || !ragged.add(found.bytes(), found.runStart(0), found.runLength(0))) {
        NestedTensor.add(target.fit(feature.parse(), shaped), target, record.maxTensorBytes);
      }
    } catch (MalformedRecordException e) {
      throw e;
    } catch (TensorException e) {
      throw DecodeErrors.badTensor(target.key, e);
    }
    return true;
  }
}
