package io.sparktensor.internal.exec;

import io.sparktensor.internal.spark.SparkCompat;
import io.sparktensor.internal.sql.ModelCall;
import io.sparktensor.internal.sql.TensorCall;
import io.sparktensor.internal.vector.ArrowMemory;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.util.OversizedAllocationException;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * One task of a {@link TensorBatchExec}: gathers rows, runs their calls, and gives them out. What
 * it gives is no {@code UnsafeRow}, since there is always a projection above.
 */
final class BatchedRows implements Iterator<InternalRow> {
  private final TaskContext task = TaskContext.get();
  private final BufferAllocator memory = ArrowMemory.newAllocator("tensor-batch", Long.MAX_VALUE);
  private final Iterator<InternalRow> input;
  private final List<CallBatch> calls;
  private final DeviceMetrics metrics;
  private final int maxRows;
  private final long maxBytes;
  private final RowBuffer rows;
  private final UnsafeProjection toUnsafe;
  private final InternalRow resultsOfRow;
  private final JoinedRow joined = new JoinedRow();

  /** For each call, its result for each row. */
  private final @Nullable Object[][] results;

  private int position;

  /** What the input threw while it was read ahead. It waits until the rows before it are out. */
  private @Nullable Exception inputFailure;

  BatchedRows(
      Iterator<InternalRow> input,
      DataType[] inputTypes,
      List<TensorCall> calls,
      DeviceMetrics metrics) {
    this.input = input;
    this.toUnsafe = UnsafeProjection.create(inputTypes);
    this.calls = calls.stream().map(this::batchFor).toList();
    this.metrics = metrics;
    this.maxRows = this.calls.stream().mapToInt(CallBatch::maxRows).min().orElseThrow();
    this.maxBytes = this.calls.stream().mapToLong(CallBatch::maxBytes).max().orElseThrow();
    this.rows = new RowBuffer(inputTypes.length, memory);
    this.resultsOfRow = new GenericInternalRow(calls.size());
    this.results = new Object[calls.size()][];
    task.addTaskCompletionListener((TaskCompletionListener) ended -> close());
  }

  private CallBatch batchFor(TensorCall call) {
    return call instanceof ModelCall model ? new ModelBatch(model) : new RequestBatch(call, memory);
  }

  @Override
  public boolean hasNext() {
    if (position == rows.count() && inputFailure == null) {
      gather();
      for (int i = 0; i < results.length; i++) {
        results[i] = new Object[rows.count()];
        calls.get(i).run(results[i], metrics);
      }
    }
    if (position == rows.count() && inputFailure != null) {
      throw SparkCompat.<RuntimeException>rethrow(inputFailure);
    }
    return position < rows.count();
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    for (int i = 0; i < results.length; i++) {
      resultsOfRow.update(i, results[i][position]);
    }
    return joined.apply(rows.get(position++), resultsOfRow);
  }

  private void gather() {
    task.killTaskIfInterrupted();
    rows.clear();
    position = 0;
    long bytes = 0;
    for (UnsafeRow row; rows.count() < maxRows && bytes < maxBytes && (row = read()) != null; ) {
      bytes += row.getSizeInBytes();
      int index = rows.count();
      rows.add(row);
      for (CallBatch call : calls) {
        try {
          bytes += call.add(index, row);
        } catch (OutOfMemoryException | OversizedAllocationException halfGathered) {
          throw halfGathered;
        } catch (Exception raisedAgainIfTheRowIsUsed) {
          // The task is likely to end at this row, so the batch does.
          bytes = maxBytes;
        }
      }
    }
  }

  /** Catches every exception, since Scala throws checked ones without declaring them. */
  private @Nullable UnsafeRow read() {
    try {
      if (!input.hasNext()) {
        return null;
      }
      InternalRow row = input.next();
      return row instanceof UnsafeRow unsafe ? unsafe : toUnsafe.apply(row);
    } catch (Exception e) {
      inputFailure = e;
      return null;
    }
  }

  private void close() {
    calls.forEach(CallBatch::close);
    rows.close();
    memory.close();
  }
}
