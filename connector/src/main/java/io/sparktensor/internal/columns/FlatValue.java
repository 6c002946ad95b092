package io.sparktensor.internal.columns;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.sparktensor.internal.tensorproto.ByteBudget;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;

/**
 * One nested value taken apart: its innermost arrays in order, the row splits of its ragged
 * dimensions and the sizes of the others. Nulls, unequal rows and excess size are refused on the
 * way.
 */
final class FlatValue {
  private static final int UNSEEN = -1;

  private final int arrayDepth;
  private final int mlRank;
  private final int raggedRank;
  private final DType dtype;
  private final ByteBudget budget;

  private final List<ArrayData> runs = new ArrayList<>();
  private final List<RowSplits> splits = new ArrayList<>();
  private final long[] dims;
  private final int[] position;
  private int count;

  FlatValue(int arrayDepth, int mlRank, int raggedRank, DType dtype, ByteBudget budget) {
    this.arrayDepth = arrayDepth;
    this.mlRank = mlRank;
    this.raggedRank = raggedRank;
    this.dtype = dtype;
    this.budget = budget;
    this.dims = new long[arrayDepth + mlRank];
    this.position = new int[arrayDepth];
    Arrays.fill(dims, UNSEEN);
    for (int level = 0; level < raggedRank; level++) {
      splits.add(new RowSplits());
    }
  }

  FlatValue add(Object value) {
    if (arrayDepth > 0) {
      addArray((ArrayData) value, 0);
    } else if (mlRank > 0) {
      addMl((InternalRow) value);
    } else {
      reserve(1);
      runs.add(new GenericArrayData(new Object[] {value}));
    }
    return this;
  }

  private void addArray(ArrayData array, int axis) {
    int length = array.numElements();
    noteRow(axis, length);
    int firstNull = UnsafeArrays.firstNull(array);
    if (firstNull >= 0) {
      position[axis] = firstNull;
      throw ColumnErrors.nullElement("the value", Arrays.copyOf(position, axis + 1));
    }
    if (axis == dims.length - 1) {
      reserve(length);
      runs.add(array);
      return;
    }
    for (int i = 0; i < length; i++) {
      position[axis] = i;
      if (axis + 1 < arrayDepth) {
        addArray(array.getArray(i), axis + 1);
      } else {
        addMl(array.getStruct(i, MlValues.fieldCount(mlRank)));
      }
    }
  }

  private void addMl(InternalRow value) {
    if (mlRank == 1) {
      int size = MlValues.vectorSize(value);
      noteRow(arrayDepth, size);
      reserve(size);
      runs.add(MlValues.vectorElements(value));
      return;
    }
    int rows = MlValues.matrixRows(value);
    int columns = MlValues.matrixColumns(value);
    noteRow(arrayDepth, rows);
    reserve((long) rows * columns);
    for (int i = arrayDepth < raggedRank ? rows : 1; i > 0; i--) {
      noteRow(arrayDepth + 1, columns);
    }
    runs.add(MlValues.matrixElements(value));
  }

  private void noteRow(int axis, int length) {
    if (axis > 0 && axis <= raggedRank) {
      budget.charge(1, Integer.BYTES);
      splits.get(axis - 1).addRow(length);
    } else if (dims[axis] == UNSEEN) {
      dims[axis] = length;
    } else if (dims[axis] != length) {
      int[] row = Arrays.copyOf(position, Math.min(axis, arrayDepth));
      throw ColumnErrors.unequalRows(row, length, dims[axis], raggedRank);
    }
  }

  private void reserve(long elements) {
    budget.chargeElements(elements, dtype);
    count += (int) elements;
  }

  /** Returns the innermost arrays, which hold no null. */
  List<ArrayData> runs() {
    return runs;
  }

  int count() {
    return count;
  }

  ByteBudget budget() {
    return budget;
  }

  /** Returns the shape of the flat values. A dimension below an empty array is 0. */
  Shape shape() {
    long[] flat = Arrays.copyOfRange(dims, raggedRank, dims.length);
    for (int axis = 0; axis < flat.length; axis++) {
      flat[axis] = Math.max(flat[axis], 0);
    }
    if (raggedRank > 0) {
      flat[0] = splits.get(raggedRank - 1).total;
    }
    return Shape.of(flat);
  }

  List<Tensor> nestedRowSplits(DType splitsDType) {
    List<Tensor> tensors = new ArrayList<>(raggedRank);
    for (RowSplits level : splits) {
      tensors.add(level.toTensor().cast(splitsDType));
    }
    return tensors;
  }

  /** The growing row splits of one ragged dimension. */
  private static final class RowSplits {
    private ByteBuffer data = ByteBuffer.allocate(256).order(LITTLE_ENDIAN).putLong(0);
    private long total;

    void addRow(int length) {
      if (!data.hasRemaining()) {
        new ByteBudget(Integer.MAX_VALUE).charge(2, data.capacity());
        data = ByteBuffer.allocate(2 * data.capacity()).order(LITTLE_ENDIAN).put(data.flip());
      }
      total += length;
      data.putLong(total);
    }

    Tensor toTensor() {
      return Tensor.wrap(
          DType.INT64, Shape.of(data.position() / Long.BYTES), data.slice(0, data.position()));
    }
  }
}
