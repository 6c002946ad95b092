package io.sparktensor.internal.columns;

import io.sparktensor.internal.tensorproto.ByteBudget;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** ML vectors and matrices, read from the structs that store them, with no need for MLlib. */
public final class MlValues {
  // The fields of the structs, and the values of their first.
  public static final int TYPE = 0;
  public static final byte SPARSE = 0;
  public static final byte DENSE = 1;
  public static final int VECTOR_SIZE = 1;
  public static final int VECTOR_INDICES = 2;
  public static final int VECTOR_VALUES = 3;
  private static final int MATRIX_ROWS = 1;
  private static final int MATRIX_COLUMNS = 2;
  private static final int MATRIX_POINTERS = 3;
  private static final int MATRIX_INDICES = 4;
  private static final int MATRIX_VALUES = 5;
  private static final int MATRIX_TRANSPOSED = 6;

  private MlValues() {}

  /** Returns how many fields the struct of a vector (rank 1) or a matrix has. */
  public static int fieldCount(int rank) {
    return 1 + (rank == 1 ? VECTOR_VALUES : MATRIX_TRANSPOSED);
  }

  /** Returns the length of a vector, zeros included. */
  public static int vectorSize(InternalRow vector) {
    return isSparse(vector)
        ? size(vector, VECTOR_SIZE)
        : vector.getArray(VECTOR_VALUES).numElements();
  }

  /** Returns all the doubles of a vector. The caller has checked its size against a limit. */
  public static ArrayData vectorElements(InternalRow vector) {
    ArrayData values = vector.getArray(VECTOR_VALUES);
    if (!isSparse(vector)) {
      return values;
    }
    ArrayData indices = vector.getArray(VECTOR_INDICES);
    check(indices.numElements() == values.numElements());
    ArrayData dense = zeros(vectorSize(vector));
    for (int i = 0; i < indices.numElements(); i++) {
      dense.setDouble(index(indices.getInt(i), dense.numElements()), values.getDouble(i));
    }
    return dense;
  }

  static int matrixRows(InternalRow matrix) {
    return size(matrix, MATRIX_ROWS);
  }

  static int matrixColumns(InternalRow matrix) {
    return size(matrix, MATRIX_COLUMNS);
  }

  /** Returns all the doubles of a matrix by rows. It stores them by columns, unless transposed. */
  static ArrayData matrixElements(InternalRow matrix) {
    int rows = matrixRows(matrix);
    int columns = matrixColumns(matrix);
    boolean byRows = matrix.getBoolean(MATRIX_TRANSPOSED);
    ArrayData values = matrix.getArray(MATRIX_VALUES);
    if (!isSparse(matrix)) {
      check(values.numElements() == rows * columns);
      return byRows ? values : transpose(values, rows, columns);
    }
    ArrayData pointers = matrix.getArray(MATRIX_POINTERS);
    ArrayData indices = matrix.getArray(MATRIX_INDICES);
    int lines = byRows ? rows : columns;
    check(pointers.numElements() - 1 == lines && indices.numElements() == values.numElements());
    ArrayData dense = zeros(rows * columns);
    for (int line = 0; line < lines; line++) {
      for (int i = pointers.getInt(line); i < pointers.getInt(line + 1); i++) {
        int across =
            index(indices.getInt(index(i, indices.numElements())), byRows ? columns : rows);
        dense.setDouble(
            byRows ? line * columns + across : across * columns + line, values.getDouble(i));
      }
    }
    return dense;
  }

  private static ArrayData transpose(ArrayData byColumns, int rows, int columns) {
    ArrayData byRows = zeros(rows * columns);
    for (int i = 0; i < rows * columns; i++) {
      byRows.setDouble(i % rows * columns + i / rows, byColumns.getDouble(i));
    }
    return byRows;
  }

  private static ArrayData zeros(int count) {
    // Leaves room for the array's header, which takes a bit for each element.
    new ByteBudget(Integer.MAX_VALUE).charge(count, Double.BYTES + 1);
    return UnsafeArrayData.createFreshArray(count, Double.BYTES);
  }

  public static boolean isSparse(InternalRow value) {
    return value.getByte(TYPE) == SPARSE;
  }

  private static int size(InternalRow value, int field) {
    check(value.getInt(field) >= 0);
    return value.getInt(field);
  }

  /** Spark's arrays check no bounds, and a stored vector need not have come from MLlib. */
  private static int index(int index, int length) {
    check(index >= 0 && index < length);
    return index;
  }

  private static void check(boolean consistent) {
    if (!consistent) {
      throw ColumnErrors.inconsistentMlValue();
    }
  }
}
