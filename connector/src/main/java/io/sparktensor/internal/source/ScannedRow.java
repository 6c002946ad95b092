package io.sparktensor.internal.source;

import io.sparktensor.internal.convert.RowStager;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Stands for a row of a scan's batch, and has no values itself. Spark counts it, and divides files
 * by it, as any other; {@link PartWriter} takes the values from the batch, which stays as it is
 * until the row after its last is asked for.
 *
 * <p>It is a {@link JoinedRow} because the abstract getters of a row differ between Spark versions.
 */
final class ScannedRow extends JoinedRow implements RowStager.ScannedRows {
  private static final long serialVersionUID = 1L;

  private final transient ColumnarBatch batch;
  private final ScanQuery query;
  private final int[] selected;

  /** Its place among the selected rows. */
  int index = -1;

  private ScannedRow(ColumnarBatch batch, ScanQuery query) {
    super(InternalRow.empty(), InternalRow.empty());
    this.batch = batch;
    this.query = query;
    this.selected = query.select(batch);
  }

  /** The rows of a batch that a query keeps, in one reused object. */
  static Iterator<InternalRow> eachOf(ColumnarBatch batch, ScanQuery query) {
    ScannedRow row = new ScannedRow(batch, query);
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
        row.index++;
        return row;
      }
    };
  }

  boolean isLast() {
    return index == selected.length - 1;
  }

  @Override
  public int[] selected() {
    return selected;
  }

  @Override
  public @Nullable ColumnVector vector(int column) {
    return query.source(column) < 0 ? null : batch.column(query.source(column));
  }

  @Override
  public InternalRow computed(int row) {
    return query.computed(batch.getRow(row));
  }
}
