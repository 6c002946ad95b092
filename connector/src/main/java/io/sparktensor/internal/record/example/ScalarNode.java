package io.sparktensor.internal.record.example;

import io.sparktensor.internal.layout.ListKind;
import io.sparktensor.internal.leaf.RowReader;
import io.sparktensor.internal.protobuf.LittleEndian;
import io.sparktensor.internal.protobuf.Varints;
import io.sparktensor.internal.tensorproto.ShortScalars;
import io.sparktensor.internal.vector.Column;
import io.sparktensor.tensor.DType;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A shortcut for a scalar whose feature is spelled as writers spell it, and fits as it is. Anything
 * else, errors included, goes the general way, which costs several times as much.
 */
final class ScalarNode implements RowReader.Node {
  private final Column column;
  private final long max;
  private final ListKind kind;
  private final FeatureIndex features;
  final int slot;
  private final BooleanSupplier isAbsent;

  /** The start of an empty value's tensor; 0 if values are in none. */
  private final long tensorHeader;

  /** The length of a number in a tensor; otherwise 0. */
  private final int width;

  private final RowReader.Node general;

  /**
   * Reads values from the list that suits the column's type.
   *
   * @param tensors the column's dtype, to read each from a tensor of it instead
   */
  ScalarNode(
      Column column,
      @Nullable DType tensors,
      FeatureIndex features,
      int slot,
      BooleanSupplier isAbsent,
      RowReader.Node general) {
    this.column = column;
    this.max = column.type().max();
    this.kind = tensors != null ? ListKind.BYTES : ListKind.of(column.type());
    this.tensorHeader = tensors != null ? ShortScalars.emptyHeader(tensors) : 0;
    this.width = tensors != null && tensors.isFixedWidth() ? tensors.byteWidth() : 0;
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
