package io.sparktensor.internal.decode;

import io.sparktensor.internal.record.example.Feature;
import io.sparktensor.internal.record.example.FeatureIndex;
import io.sparktensor.internal.record.example.FeatureList;
import io.sparktensor.internal.record.example.Kind;
import io.sparktensor.tensor.TensorException;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The record being read, and the scratch objects that its leaves' readers share. */
final class CurrentRecord {
  final KeySlots contextKeys;
  final KeySlots listKeys;
  final FeatureIndex context;
  final FeatureIndex lists;
  final Feature feature = new Feature();
  final FeatureList steps = new FeatureList();
  final long[] longs = new long[512];
  final long maxTensorBytes;

  /** How many rows the record has, and which of them is being read. */
  int rowCount;

  int row;

  CurrentRecord(UnaryOperator<String> fold, long maxTensorBytes) {
    this.maxTensorBytes = maxTensorBytes;
    contextKeys = new KeySlots(fold);
    listKeys = new KeySlots(fold);
    context = new FeatureIndex(contextKeys::resolve);
    lists = new FeatureIndex(listKeys::resolve);
  }

  /** Names the keys that show a record not to be of the layout that it is read with. */
  void watchFor(Predicate<String> strange) {
    contextKeys.watchFor(strange);
    listKeys.watchFor(strange);
  }

  boolean hasStrangeKey() {
    return context.has(KeySlots.STRANGE) || lists.has(KeySlots.STRANGE);
  }

  /** The tensor that a feature holds as its one bytes value, or null if it has no value. */
  @Nullable NestedTensor tensorAt(int slot, String column) {
    if (!context.read(slot, feature) || feature.count() == 0) {
      return null;
    }
    if (feature.kind() != Kind.BYTES || feature.count() > 1) {
      throw DecodeErrors.notOneTensor(column, feature.count(), feature.kind());
    }
    try {
      return NestedTensor.decode(
          feature.bytes(), feature.runStart(0), feature.runLength(0), maxTensorBytes);
    } catch (TensorException e) {
      throw DecodeErrors.badTensor(column, e);
    }
  }
}
