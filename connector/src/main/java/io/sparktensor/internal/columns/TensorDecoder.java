package io.sparktensor.internal.columns;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.sparktensor.internal.tensorproto.ByteBudget;
import io.sparktensor.internal.tensorproto.TensorReader;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.RaggedTensorValue;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorList;
import io.sparktensor.tensor.TensorValue;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * Turns tensors into Catalyst values of one type. It is planned once, holds no state, and its
 * results share no memory with their input. Every refusal is a TensorException.
 *
 * <p>Nested arrays are measured, then laid out in one UnsafeArrayData, which Spark copies onward as
 * a block.
 */
public final class TensorDecoder implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The least that Spark needs for one array inside another. */
  private static final int BYTES_PER_ARRAY = 16;

  private final DataType type;
  private final int depth;
  private final ElementWriter elements;
  private final long maxBytes;

  private TensorDecoder(DataType type, long maxBytes) {
    this.type = type;
    this.depth = SparkTypes.depth(type);
    this.elements = ElementWriter.of(SparkTypes.innermost(type));
    this.maxBytes = maxBytes;
  }

  /** Plans for a type, and refuses one that holds no tensor. */
  public static TensorDecoder plan(DataType type, long maxBytes) {
    return new TensorDecoder(type, maxBytes);
  }

  /** Returns a dense tensor, a ragged one, or a list as an outer array, in the planned type. */
  public Object decode(TensorValue value) {
    if (depth == 0 && value instanceof Tensor scalar && scalar.shape().rank() == 0) {
      return toArray(rows(scalar.reshape(1), 1, new ByteBudget(maxBytes))).get(0, type);
    }
    if (value.dtype() == DType.RESOURCE) {
      throw ColumnErrors.resourceIsScalar();
    }
    return toArray(layOut(value, depth, new ByteBudget(maxBytes), null));
  }

  private static UnsafeArrayData toArray(ArrayLayout layout) {
    long size = layout.size();
    new ByteBudget(Integer.MAX_VALUE).charge(1, size);
    ByteBuffer out = ByteBuffer.allocate((int) size).order(LITTLE_ENDIAN);
    layout.write(out, 0);
    UnsafeArrayData array = new UnsafeArrayData();
    array.pointTo(out.array(), Platform.BYTE_ARRAY_OFFSET, (int) size);
    return array;
  }

  private ArrayLayout layOut(
      TensorValue value, int levels, ByteBudget nesting, @Nullable TensorReader variants) {
    if (!(value instanceof TensorList list)) {
      return rows(value, levels, nesting);
    }
    if (levels == 0) {
      throw ColumnErrors.listNeedsArray(type);
    }
    boolean holdsVariants = list.elementDType() == DType.VARIANT;
    if (!holdsVariants) {
      elements.check(list.elementDType());
      if (list.elementShape().hasRank()) {
        checkRank(list.elementShape().rank() + 1, levels);
      }
    }
    if (levels == 1) {
      return rows(scalarsOf(list), 1, nesting);
    }
    TensorReader reader = variants == null ? TensorReader.sharing(maxBytes) : variants;
    nesting.chargeOverhead(list.size(), BYTES_PER_ARRAY);
    List<ArrayLayout> children = new ArrayList<>();
    for (int i = 0; i < list.size(); i++) {
      children.add(layOut(reader.unwrap(list.get(i)), levels - 1, nesting, reader));
    }
    return new ArrayLayout.Arrays(children.size(), children::get);
  }

  private Tensor scalarsOf(TensorList list) {
    for (int i = 0; i < list.size(); i++) {
      checkRank(list.get(i).shape().rank() + 1, 1);
    }
    return list.size() == 0 ? Tensor.zeros(elements.dtype(), Shape.of(0)) : list.stack();
  }

  private ArrayLayout rows(TensorValue value, int levels, ByteBudget nesting) {
    checkRank(value.shape().rank(), levels);
    elements.check(value.dtype());
    Tensor flat = value instanceof RaggedTensorValue ragged ? ragged.flatValues() : (Tensor) value;
    List<Tensor> splits =
        value instanceof RaggedTensorValue ragged ? ragged.nestedRowSplits() : List.of();
    for (Tensor level : splits) {
      nesting.chargeOverhead(level.size(), BYTES_PER_ARRAY);
    }
    long arrays = 1;
    for (int axis = 0; axis < flat.shape().rank() - 1; axis++) {
      arrays *= flat.shape().dim(axis);
      nesting.chargeOverhead(arrays, BYTES_PER_ARRAY);
    }
    return row(elements.prepare(flat), splits, 0, 0, (int) value.shape().dim(0));
  }

  /** Returns the array that has {@code count} entries of an axis, from entry {@code from} on. */
  private ArrayLayout row(Tensor flat, List<Tensor> splits, int axis, int from, int count) {
    if (axis < splits.size()) {
      Tensor level = splits.get(axis);
      return new ArrayLayout.Arrays(
          count,
          i -> {
            int start = (int) level.getLong(from + i);
            return row(flat, splits, axis + 1, start, (int) level.getLong(from + i + 1) - start);
          });
    }
    int innerAxis = axis - splits.size() + 1;
    if (innerAxis == flat.shape().rank()) {
      return new ArrayLayout.Elements(elements, flat, from, count);
    }
    int width = (int) flat.shape().dim(innerAxis);
    return new ArrayLayout.Arrays(
        count, i -> row(flat, splits, axis + 1, (from + i) * width, width));
  }

  private void checkRank(int rank, int levels) {
    if (rank != levels) {
      throw ColumnErrors.rankDiffers(rank + depth - levels, type, depth);
    }
  }
}
