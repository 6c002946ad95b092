package io.sparktensor.internal.operator;

import io.sparktensor.internal.spark.SparkCompat;
import io.sparktensor.internal.sql.TensorCall;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** One task of a {@link TensorBatchExec}: gathers rows, runs their calls, and gives them out. */
final class BatchedRows implements Iterator<InternalRow> {
  static final int MAX_ROWS = 4096;

  /** Of rows and results. Enough to make the cost of a call small, and it still fits in cache. */
  static final int MAX_BYTES = 1 << 20;

  private final TaskContext task = TaskContext.get();
  private final Iterator<InternalRow> input;
  private final List<CallBatch> calls;
  private final DeviceMetrics metrics;
  private final RowBuffer rows;
  private final UnsafeProjection toUnsafe;
  private final UnsafeProjection toOutput;
  private final InternalRow results;
  private final JoinedRow joined = new JoinedRow();
  private int position;

  /** What the input threw while it was read ahead. It waits until the rows before it are out. */
  private @Nullable Exception inputFailure;

  BatchedRows(
      Iterator<InternalRow> input,
      DataType[] inputTypes,
      List<TensorCall> calls,
      DeviceMetrics metrics) {
    DataType[] outputTypes = Arrays.copyOf(inputTypes, inputTypes.length + calls.size());
    Arrays.fill(outputTypes, inputTypes.length, outputTypes.length, DataTypes.BinaryType);
    this.input = input;
    this.calls = calls.stream().map(call -> new CallBatch(call, MAX_ROWS)).toList();
    this.metrics = metrics;
    this.toUnsafe = UnsafeProjection.create(inputTypes);
    this.toOutput = UnsafeProjection.create(outputTypes);
    this.results = new GenericInternalRow(calls.size());
    this.rows = new RowBuffer(inputTypes.length, MAX_ROWS);
    task.addTaskCompletionListener((TaskCompletionListener) ended -> rows.close());
  }

  @Override
  public boolean hasNext() {
    if (position == rows.count() && inputFailure == null) {
      gather();
      calls.forEach(call -> call.run(metrics));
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
    for (int i = 0; i < calls.size(); i++) {
      results.update(i, calls.get(i).result(position));
    }
    return toOutput.apply(joined.apply(rows.get(position++), results));
  }

  private void gather() {
    task.killTaskIfInterrupted();
    rows.clear();
    position = 0;
    long bytes = 0;
    for (UnsafeRow row; rows.count() < MAX_ROWS && bytes < MAX_BYTES && (row = read()) != null; ) {
      bytes += row.getSizeInBytes();
      int index = rows.count();
      rows.add(row);
      for (CallBatch call : calls) {
        try {
          bytes += call.add(index, row);
        } catch (Exception raisedAgainIfTheRowIsUsed) {
          // The task is likely to end at this row, so the batch does.
          bytes = MAX_BYTES;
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
}
