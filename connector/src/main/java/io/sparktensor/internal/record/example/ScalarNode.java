package io.sparktensor.internal.record.example;

import io.sparktensor.internal.layout.ListKind;
import io.sparktensor.internal.leaf.RowReader;
import io.sparktensor.internal.protobuf.LittleEndian;
import io.sparktensor.internal.protobuf.Varints;
import io.sparktensor.internal.tensorproto.ShortScalars;
import io.sparktensor.internal.vector.Column;
import java.util.function.BooleanSupplier;

/**
 * A shortcut for a scalar whose feature is spelled as writers spell it, and fits as it is. Anything
 * else, errors included, goes the general way, which costs several times as much.
 */
final class ScalarNode implements RowReader.Node {
  private final Column column;
  private final long max;
  private final FeatureIndex features;
  final int slot;
  private final BooleanSupplier isAbsent;
  private final RowReader.Node general;

  // The form's parts are copied, since going through it for each value shows in the benchmark.
  private final ListKind kind;
  private final int width;
  private final long tensorHeader;

  ScalarNode(
      Column column,
      ScalarForm form,
      FeatureIndex features,
      int slot,
      BooleanSupplier isAbsent,
      RowReader.Node general) {
    this.column = column;
    this.max = column.type().max();
    this.kind = form.kind();
    this.width = form.width();
    this.tensorHeader = form.tensorHeader();
    this.features = features;
    this.slot = slot;
    this.isAbsent = isAbsent;
    this.general = general;
  }

  @Override
  public void read(int index, int rows) {
    if (isAbsent.getAsBoolean()) {
      addNull();
    } else if (!features.has(slot)
        || !addSmall(features.bytes(), features.start(slot), features.end(slot))) {
      general.read(index, rows);
    }
  }

  void addNull() {
    column.addNull();
  }

  /** Appends the value of a map entry if it is one short run that fits, or returns false. */
  boolean addSmall(byte[] bytes, int start, int end) {
    int length = end - start - Tags.SMALL_VALUE_HEADER;
    return length >= 0
        && length + 4 < 0x80
        && start <= bytes.length - Long.BYTES
        && LittleEndian.getLong(bytes, start) << 16 == Tags.smallValueHeader(kind, length) << 16
        && add(bytes, start + Tags.SMALL_VALUE_HEADER, length);
  }

  private boolean add(byte[] bytes, int start, int length) {
    if (tensorHeader != 0) {
      return addTensor(bytes, start + ShortScalars.HEADER, length - ShortScalars.HEADER);
    }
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

  /** Takes the value that is to follow a tensor's header. */
  private boolean addTensor(byte[] bytes, int start, int length) {
    if (length < 0
        || (width > 0 && length != width)
        || start > bytes.length - Long.BYTES
        || LittleEndian.lowBytes(
                LittleEndian.getLong(bytes, start - ShortScalars.HEADER), ShortScalars.HEADER)
            != ShortScalars.header(tensorHeader, length)) {
      return false;
    } else if (width > 0) {
      column.addIntegral(LittleEndian.getLong(bytes, start));
    } else {
      column.addBytes(bytes, start, length);
    }
    return true;
  }
}
