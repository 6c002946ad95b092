package io.sparktensor.internal.vector;

import io.sparktensor.internal.tensorproto.ByteBudget;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.RaggedTensorValue;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorValue;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * The way from a column to tensors. Its values are converted once, all together. Where they have
 * the dtype already, the tensors are views, which hold only until the column changes.
 */
public final class ColumnTensors {
  private final VectorReader reader = new VectorReader("column", null);
  private final NestedColumn column;
  private final Tensor flat;

  /** The dtype must have passed {@link #check}. */
  public ColumnTensors(NestedColumn column, DType dtype, Rules rules) {
    this.column = column;
    this.flat = flatValues(column.values(), dtype, rules).cast(dtype);
  }

  /** Refuses a dtype that no value of a scalar type converts to. */
  public static void check(Type type, DType target) {
    if (target.kind() == DType.Kind.OPAQUE) {
      throw ConversionErrors.readOnlyDType(target);
    } else if (!nearestDType(type, target).convertsTo(target)) {
      throw ConversionErrors.noConversion(type, target);
    }
  }

  /** The dtype from which a cast to the target is all the rounding that happens. */
  private static DType nearestDType(Type type, DType target) {
    if (type.is(TypeId.DECIMAL) && type.scale() <= 0 && target.isInteger()) {
      return target == DType.UINT64 ? target : DType.INT64;
    }
    return Objects.requireNonNullElse(type.dtype(), target);
  }

  private Tensor flatValues(Column values, DType target, Rules rules) {
    DType nearest = nearestDType(values.type(), target);
    Shape shape = Shape.of(values.size());
    return switch (values.type().id()) {
      case VOID -> Tensor.zeros(target, shape);
      case DECIMAL -> Decimals.toTensor(values, nearest, target, rules);
      case STRUCT -> complexNumbers(values, nearest);
      case STRING, BINARY ->
          Tensor.wrapStrings(
              nearest,
              shape,
              values.dataView().slice(0, values.offset(values.size())),
              values.copyOffsets());
      default -> reader.values(values.vector, nearest, 0, shape);
    };
  }

  private static Tensor complexNumbers(Column values, DType dtype) {
    new ByteBudget(Integer.MAX_VALUE).chargeElements(values.size(), dtype);
    byte[] bytes = new byte[values.size() * dtype.byteWidth()];
    for (int i = 0, at = 0; i < values.size(); i++) {
      for (int part = 0; part < 2; part++) {
        if (values.getChild(part).isNullAt(i) && !values.isNullAt(i)) {
          throw ConversionErrors.nullPart(part == 0 ? "real" : "imag", i);
        }
        at = values.getChild(part).copyTo(i, i + 1, bytes, at);
      }
    }
    return Tensor.wrap(dtype, Shape.of(values.size()), ByteBuffer.wrap(bytes));
  }

  /** All values, without the lists around them. */
  public Tensor flat() {
    return flat;
  }

  /** The values beneath rows {@code [from, to)}, which must be as many as the shape holds. */
  public Tensor shaped(int from, int to, Shape shape) {
    return slice(column.first(column.depth(), from), column.first(column.depth(), to), shape);
  }

  /** One row, with a dimension for each level of lists. At a ragged rank of 0 it is dense. */
  public TensorValue row(int row, int raggedRank, DType splitsDType) {
    return column.depth() == 0
        ? slice(row, row + 1, Shape.scalar())
        : entries(1, column.first(1, row), column.first(1, row + 1), raggedRank, splitsDType);
  }

  /** All rows, which are the first dimension. */
  public TensorValue rows(int raggedRank, DType splitsDType) {
    return entries(0, 0, column.rows().size(), raggedRank, splitsDType);
  }

  private TensorValue entries(int top, int first, int end, int raggedRank, DType splitsDType) {
    List<Tensor> splits = new ArrayList<>(raggedRank);
    long[] dims = new long[column.depth() - top - raggedRank + 1];
    int from = first;
    int to = end;
    dims[0] = (long) to - from;
    for (int level = top; level < column.depth(); level++) {
      Column lists = column.level(level);
      if (splits.size() < raggedRank) {
        splits.add(
            reader.rowSplits(reader.offsets(lists.vector, DType.INT32, from, to), splitsDType));
        dims[0] = (long) lists.offset(to) - lists.offset(from);
      } else {
        dims[level - top - raggedRank + 1] = commonLength(top, level, from, to, raggedRank);
      }
      from = lists.offset(from);
      to = lists.offset(to);
    }
    Tensor values = slice(from, to, Shape.of(dims));
    return raggedRank == 0 ? values : RaggedTensorValue.ofNested(values, splits);
  }

  /** A dimension below an empty array is 0. */
  private int commonLength(int top, int level, int from, int to, int raggedRank) {
    Column lists = column.level(level);
    int length = from < to ? lists.length(from) : 0;
    for (int i = from; i < to; i++) {
      if (lists.length(i) != length) {
        int[] position = Arrays.copyOfRange(column.position(level, i), top, level + 1);
        throw ConversionErrors.unequalRows(position, lists.length(i), length, raggedRank);
      }
    }
    return length;
  }

  private Tensor slice(int from, int to, Shape shape) {
    if (to - from == flat.size()) {
      return flat.reshape(shape);
    }
    int start = flat.byteOffset(from);
    ByteBuffer bytes = flat.buffer().slice(start, flat.byteOffset(to) - start);
    if (flat.dtype().isFixedWidth()) {
      return Tensor.wrap(flat.dtype(), shape, bytes);
    }
    int[] offsets = new int[to - from + 1];
    Arrays.setAll(offsets, i -> flat.byteOffset(from + i) - start);
    return Tensor.wrapStrings(flat.dtype(), shape, bytes, offsets);
  }
}
