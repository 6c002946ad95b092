package io.sparktensor.internal.decode;

import io.sparktensor.internal.batch.Column;
import io.sparktensor.internal.layout.Scalar;
import io.sparktensor.internal.protobuf.LittleEndian;
import io.sparktensor.internal.protobuf.Varints;
import io.sparktensor.internal.record.example.FeatureIndex;
import io.sparktensor.internal.record.example.Kind;
import java.util.List;

/**
 * A shortcut for a scalar whose feature is spelled as writers spell it, and fits as it is. Anything
 * else, errors included, goes the general way, which costs several times as much.
 */
final class ScalarNode implements RowReader.Node {
  private final Column column;
  private final Scalar scalar;
  private final Kind kind;
  private final FeatureIndex features;
  private final int slot;
  private final RowReader.Node general;

  private ScalarNode(Column column, FeatureIndex features, int slot, RowReader.Node general) {
    this.column = column;
    this.scalar = Scalar.of(column.dataType());
    this.kind = scalar.kind();
    this.features = features;
    this.slot = slot;
    this.general = general;
  }

  /** The node of a column with these leaves: the shortcut, if it applies. */
  static RowReader.Node orGeneral(Column column, List<LeafReader> leaves, FeatureIndex features) {
    RowReader.Node general = new ValueNode(column, leaves);
    if (leaves.get(0) instanceof FeatureReader reader
        && reader.isPlainScalar()
        && leaves.size() == 1) {
      Scalar scalar = reader.target.path.scalar();
      if (scalar.isIntegral() || scalar == Scalar.FLOAT || scalar.kind() == Kind.BYTES) {
        return new ScalarNode(column, features, reader.listSlot(), general);
      }
    }
    return general;
  }

  @Override
  public boolean read(int index) {
    int start = features.smallRunStart(slot, kind);
    return (start >= 0 && add(features.bytes(), start, features.end(slot) - start))
        || general.read(index);
  }

  private boolean add(byte[] bytes, int start, int length) {
    if (kind == Kind.BYTES) {
      column.addBytes(bytes, start, length);
      return true;
    }
    if (kind == Kind.FLOAT) {
      if (length == Float.BYTES) {
        column.addFloat(Float.intBitsToFloat(LittleEndian.getInt(bytes, start)));
      }
      return length == Float.BYTES;
    }
    long value = Varints.getShort(bytes, start, length);
    boolean fits = value >= 0 && scalar.holds(value);
    if (fits) {
      column.addIntegral(value);
    }
    return fits;
  }
}
