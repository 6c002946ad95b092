package io.sparktensor.internal.parquet;

import io.sparktensor.internal.spark.SparkCompat;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * Spark's batches of the other columns, with the arrays of the same rows put in their places. The
 * scan closes it when it goes on to the next file, and when the task ends.
 */
final class JoinedBatches extends AbstractIterator<ColumnarBatch> implements Closeable {
  private final Iterator<?> others;
  private final ArrayFile arrays;
  private final int[] places;

  /**
   * Takes over both.
   *
   * @param others batches whose first column is each row's index in the file
   * @param places where each array goes among all the columns, in rising order
   */
  JoinedBatches(Iterator<?> others, ArrayFile arrays, int[] places) {
    this.others = others;
    this.arrays = arrays;
    this.places = places;
  }

  @Override
  public boolean hasNext() {
    if (others.hasNext()) {
      return true;
    }
    try {
      close();
    } catch (IOException e) {
      throw SparkCompat.<RuntimeException>rethrow(e);
    }
    return false;
  }

  @Override
  public ColumnarBatch next() {
    ColumnarBatch batch = (ColumnarBatch) others.next();
    try {
      arrays.read(batch.column(0), batch.numRows());
    } catch (IOException e) {
      throw SparkCompat.<RuntimeException>rethrow(e);
    }
    List<ColumnVector> columns = new ArrayList<>();
    for (int i = 1; i < batch.numCols(); i++) {
      columns.add(batch.column(i));
    }
    for (int i = 0; i < places.length; i++) {
      columns.add(places[i], arrays.vectors().get(i));
    }
    return new ColumnarBatch(columns.toArray(ColumnVector[]::new), batch.numRows());
  }

  @Override
  public void close() throws IOException {
    try (arrays) {
      if (others instanceof Closeable open) {
        open.close();
      }
    }
  }
}
