package io.sparktensor.internal.record.example;

import io.sparktensor.internal.layout.ListKind;
import io.sparktensor.internal.leaf.RowReader;
import io.sparktensor.internal.protobuf.LittleEndian;
import io.sparktensor.internal.protobuf.Varints;
import io.sparktensor.internal.vector.Column;

/**
 * A shortcut for a scalar whose feature is spelled as writers spell it, and fits as it is. Anything
 * else, errors included, goes the general way, which costs several times as much.
 */
final class ScalarNode implements RowReader.Node {
  private final Column column;
  private final long max;
  private final ListKind kind;
  private final FeatureIndex features;
  private final int slot;
  private final FeatureReader leaf;
  private final RowReader.Node general;

  ScalarNode(
      Column column, FeatureIndex features, int slot, FeatureReader leaf, RowReader.Node general) {
    this.column = column;
    this.max = column.type().max();
    this.kind = ListKind.of(column.type());
    this.features = features;
    this.slot = slot;
    this.leaf = leaf;
    this.general = general;
  }

  @Override
  public void read(int index, int rows) {
    int start = features.smallRunStart(slot, kind);
    if (start < 0 && leaf.isAbsent()) {
      column.addNull();
    } else if (start < 0 || !add(features.bytes(), start, features.end(slot) - start)) {
      general.read(index, rows);
    }
  }

  private boolean add(byte[] bytes, int start, int length) {
    if (kind == ListKind.BYTES) {
      column.addBytes(bytes, start, length);
      return true;
    }
    if (kind == ListKind.FLOAT) {
      if (length == Float.BYTES) {
        column.addFloat(Float.intBitsToFloat(LittleEndian.getInt(bytes, start)));
      }
      return length == Float.BYTES;
    }
    long value = Varints.getShort(bytes, start, length);
    boolean fits = value >= 0 && value <= max;
    if (fits) {
      column.addIntegral(value);
    }
    return fits;
  }
}
