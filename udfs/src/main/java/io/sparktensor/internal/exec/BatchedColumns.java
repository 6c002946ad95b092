package io.sparktensor.internal.exec;

import io.sparktensor.internal.sql.ModelCall;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** As {@link BatchedRows}, for one model above a scan: the rows wait in the scan's own batch. */
final class BatchedColumns implements Iterator<InternalRow> {
  private final TaskContext task = TaskContext.get();
  private final Iterator<ColumnarBatch> input;
  private final ModelBatch call;
  private final DeviceMetrics metrics;
  private final InternalRow result = new GenericInternalRow(1);
  private final JoinedRow joined = new JoinedRow();
  private ColumnarBatch batch = new ColumnarBatch(new ColumnVector[0]);
  private int batchRows;
  private boolean closed;

  /** For the batch's rows from {@link #first} on. */
  private @Nullable Object[] results = {};

  private int first;
  private int position;

  BatchedColumns(Iterator<ColumnarBatch> input, ModelCall call, DeviceMetrics metrics) {
    this.input = input;
    this.call = new ModelBatch(call);
    this.metrics = metrics;
    task.addTaskCompletionListener((TaskCompletionListener) ended -> close());
  }

  @Override
  public synchronized boolean hasNext() {
    if (closed) {
      throw new IllegalStateException("The task has ended.");
    }
    while (position == first + results.length) {
      task.killTaskIfInterrupted();
      if (position == batchRows) {
        if (!input.hasNext()) {
          return false;
        }
        batch = input.next();
        batchRows = batch.numRows();
        position = 0;
      }
      first = position;
      results = new Object[call.add(batch, first, Math.min(batchRows - first, call.maxRows()))];
      call.run(results, metrics);
    }
    return true;
  }

  @Override
  public synchronized InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    result.update(0, results[position - first]);
    return joined.apply(batch.getRow(position++), result);
  }

  private synchronized void close() {
    closed = true;
    call.close();
  }
}
