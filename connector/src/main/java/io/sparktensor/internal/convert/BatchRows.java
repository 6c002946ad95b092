package io.sparktensor.internal.convert;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Makes Spark's rows of the batches of our scan. */
public interface BatchRows {
  /** Moves to the next batch. */
  void over(ColumnarBatch batch);

  /** Returns a row that holds until the next call. Ask for them in order. */
  UnsafeRow get(int index);
}
