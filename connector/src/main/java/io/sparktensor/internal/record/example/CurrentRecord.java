package io.sparktensor.internal.record.example;

import io.sparktensor.internal.layout.ListKind;
import io.sparktensor.internal.leaf.DecodeErrors;
import io.sparktensor.proto.TensorProtos;
import io.sparktensor.tensor.TensorException;
import io.sparktensor.tensor.TensorValue;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The record being read, and the scratch objects that its leaves' readers share. */
public final class CurrentRecord {
  private final KeySlots contextKeys;
  final KeySlots listKeys;
  final FeatureIndex context;
  final FeatureIndex lists;
  final Feature feature = new Feature();
  final FeatureList steps = new FeatureList();
  final int[] ints = new int[1024];
  final long[] longs = new long[512];
  final long maxTensorBytes;

  private int rows;
  private int firstRow;

  public CurrentRecord(UnaryOperator<String> fold, long maxTensorBytes) {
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

  /** Asks for a feature, and returns its slot. */
  public int want(String key) {
    return contextKeys.want(key);
  }

  /** Moves to a record of so many rows. Returns false if it has a key that was watched for. */
  public boolean open(Envelope envelope, int rowCount, boolean withLists) {
    envelope.index(context, withLists ? lists : null);
    rows = rowCount;
    return !hasStrangeKey();
  }

  public int rows() {
    return rows;
  }

  /** Says where the piece starts that is read next. Readers count rows from there. */
  public void startAt(int row) {
    firstRow = row;
  }

  public int firstRow() {
    return firstRow;
  }

  private boolean hasStrangeKey() {
    return context.has(KeySlots.STRANGE) || lists.has(KeySlots.STRANGE);
  }

  /** The tensor that a feature holds as its one bytes value, or null if it has no value. */
  public @Nullable TensorValue tensorAt(int slot, String column) {
    if (!context.read(slot, feature) || feature.count() == 0) {
      return null;
    }
    if (feature.kind() != ListKind.BYTES || feature.count() > 1) {
      throw DecodeErrors.notOneTensor(column, feature.count(), feature.kind());
    }
    try {
      return TensorProtos.view(
          feature.bytes(), feature.runStart(0), feature.runLength(0), maxTensorBytes);
    } catch (TensorException e) {
      throw DecodeErrors.badTensor(column, e);
    }
  }
}
