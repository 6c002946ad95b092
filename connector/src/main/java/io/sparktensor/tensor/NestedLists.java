package io.sparktensor.tensor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.AbstractList;
import java.util.List;
import java.util.Objects;

/** One row of a dense or ragged tensor as a list, whose entries are made when asked for. */
final class NestedLists extends AbstractList<Object> {
  private final Tensor values;
  private final List<Tensor> splits;
  private final int axis;

  /** This row's first entry, counted among all entries of its axis. */
  private final long start;

  private final long length;

  private NestedLists(Tensor values, List<Tensor> splits, int axis, long start, long length) {
    this.values = values;
    this.splits = splits;
    this.axis = axis;
    this.start = start;
    this.length = length;
  }

  /** Returns the outermost list of flat values under some levels of row splits, or none. */
  static NestedLists of(Tensor values, List<Tensor> splits) {
    long rows = splits.isEmpty() ? values.shape().dim(0) : splits.get(0).size() - 1;
    return new NestedLists(values, splits, 0, 0, rows);
  }

  /** Returns the number of entries, which without elements can pass what a list holds. */
  long length() {
    return length;
  }

  @Override
  public int size() {
    if (length > Integer.MAX_VALUE) {
      throw TensorErrors.tooManyRows(length);
    }
    return (int) length;
  }

  @Override
  public Object get(int index) {
    long entry = start + Objects.checkIndex(index, length);
    if (axis < splits.size()) {
      long from = splits.get(axis).getLong((int) entry);
      long to = splits.get(axis).getLong((int) entry + 1);
      return new NestedLists(values, splits, axis + 1, from, to - from);
    }
    int innerAxis = axis - splits.size() + 1;
    if (innerAxis < values.shape().rank()) {
      long width = values.shape().dim(innerAxis);
      return new NestedLists(values, splits, axis + 1, entry * width, width);
    }
    return element(values, (int) entry);
  }

  static Object element(Tensor tensor, int i) {
    return switch (tensor.dtype()) {
      case BOOL -> tensor.getLong(i) != 0;
      case INT8, QINT8 -> (byte) tensor.getLong(i);
      case INT16, QINT16, UINT8, QUINT8 -> (short) tensor.getLong(i);
      case INT32, QINT32, UINT16, QUINT16 -> (int) tensor.getLong(i);
      case INT64, UINT32 -> tensor.getLong(i);
      case UINT64 -> new BigInteger(Long.toUnsignedString(tensor.getLong(i)));
      case FLOAT16, BFLOAT16, FLOAT32 -> (float) tensor.getDouble(i);
      case FLOAT64 -> tensor.getDouble(i);
      case COMPLEX64 -> List.of((float) tensor.getDouble(i), (float) tensor.getImaginary(i));
      case COMPLEX128 -> List.of(tensor.getDouble(i), tensor.getImaginary(i));
      case STRING -> textOrBytes(tensor.getBytes(i));
      case RESOURCE, VARIANT -> ByteBuffer.wrap(tensor.getBytes(i));
    };
  }

  private static Object textOrBytes(byte[] bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException notText) {
      return ByteBuffer.wrap(bytes);
    }
  }
}
