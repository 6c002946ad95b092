package io.sparktensor.internal.feature.column;

import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;

/** Encodes a scan's vector of scalars, as if they were the elements of one array. */
public final class VectorEncoder {
  private final ElementwiseEncoder encoder;
  private final OnHeapColumnVector result;
  private final long[] indices = new long[256];

  /** Takes an encoder that {@link #suits}. */
  public VectorEncoder(ColumnEncoder encoder) {
    this.encoder = (ElementwiseEncoder) encoder.fresh();
    this.result = new OnHeapColumnVector(1, encoder.resultType());
  }

  /** None that may fail does, since a query need not use every row of a batch. */
  public static boolean suits(ColumnEncoder encoder) {
    return encoder instanceof ElementwiseEncoder each
        && each.input.isPlainScalar()
        && !encoder.mayFail();
  }

  /** Returns a vector that holds until the next call, as a scan's does. */
  public ColumnVector encode(ColumnVector values, int rows) {
    ArrayData array = new ColumnarArray(values, 0, rows);
    result.reset();
    result.reserve(rows);
    if (encoder instanceof IndexEncoder indexer) {
      for (int first = 0, count; first < rows; first += count) {
        count = Math.min(indices.length, rows - first);
        indexer.indexAll(new ColumnarArray(values, first, count), count, indices);
        result.putLongs(first, count, indices, 0);
      }
    }
    for (int row = 0; row < rows; row++) {
      if (encoder.input.isMissing(array, row)) {
        result.putNull(row);
      } else if (encoder.givesFloats) {
        result.putFloat(row, Float.intBitsToFloat((int) encoder.bits(array, row)));
      } else if (!(encoder instanceof IndexEncoder)) {
        result.putLong(row, encoder.bits(array, row));
      }
    }
    return result;
  }
}
