package io.sparktensor.internal.source;

import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * A row of a scan's batch that knows its place. Spark counts it, and divides files by it, as any
 * other; {@link TfRecordWriter} takes the values from the batch. The batch stays as it is until the
 * row after its last is asked for.
 *
 * <p>It is a {@link JoinedRow} because the abstract getters of a row differ between Spark versions.
 */
final class ScannedRow extends JoinedRow {
  private static final long serialVersionUID = 1L;

  final transient ColumnarBatch batch;
  int index = -1;

  private ScannedRow(ColumnarBatch batch) {
    this.batch = batch;
    withRight(InternalRow.empty());
  }

  /** The rows of a batch, in one reused object. */
  static Iterator<InternalRow> eachOf(ColumnarBatch batch) {
    ScannedRow row = new ScannedRow(batch);
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return !row.isLast();
      }

      @Override
      public InternalRow next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return row.withLeft(batch.getRow(++row.index));
      }
    };
  }

  boolean isLast() {
    return index == batch.numRows() - 1;
  }
}
