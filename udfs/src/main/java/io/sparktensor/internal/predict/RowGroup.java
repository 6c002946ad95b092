package io.sparktensor.internal.predict;

import io.sparktensor.internal.vector.Column;
import io.sparktensor.internal.vector.ColumnMemory;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** Rows whose values have equal shapes, in an Arrow vector for each input: one call of a model. */
final class RowGroup implements AutoCloseable {
  private final ColumnMemory memory = new ColumnMemory("a model's inputs");
  private final List<@Nullable Shape> shapes;
  private final ModelInput.Values[] values;

  /** Where each row is in its batch. */
  private int[] indices = new int[1];

  private int count;

  /** Takes the shape of each input's converted value, or null for a scalar. */
  RowGroup(ModelInput[] inputs, List<@Nullable Shape> shapes) {
    this.shapes = shapes;
    this.values = new ModelInput.Values[inputs.length];
    Arrays.setAll(values, i -> inputs[i].new Values(shapes.get(i), memory));
  }

  int count() {
    return count;
  }

  int index(int row) {
    return indices[row];
  }

  /** Returns whether a row with these converted values belongs here. */
  boolean takes(@Nullable Tensor[] converted) {
    for (int i = 0; i < converted.length; i++) {
      Tensor value = converted[i];
      if (value != null && !value.shape().equals(shapes.get(i))) {
        return false;
      }
    }
    return true;
  }

  /** Appends a row, and returns the size of its values. */
  long add(int index, InternalRow row, @Nullable Tensor[] converted) {
    long bytes = 0;
    for (int i = 0; i < values.length; i++) {
      bytes += values[i].add(row, converted[i]);
    }
    if (count == indices.length) {
      indices = Arrays.copyOf(indices, 2 * count);
    }
    indices[count++] = index;
    return bytes;
  }

  /**
   * Fills an empty group of scalars a column at a time. At a null, or past {@code maxBytes}, it
   * stays empty and returns false.
   */
  boolean addColumns(int rows, IntFunction<ScalarSource> inputs, long maxBytes) {
    try {
      long bytes = 0;
      for (int i = 0; i < values.length; i++) {
        Column column = values[i].column;
        inputs.apply(i).addTo(column, values[i].scalars, maxBytes - bytes);
        bytes += column.byteSize();
        if (column.hasNull() || bytes > maxBytes) {
          return false;
        }
      }
      indices = IntStream.rangeClosed(0, rows).toArray();
      count = rows;
      return true;
    } finally {
      if (count == 0) {
        clear();
      }
    }
  }

  /** The model's inputs, which hold until the group changes. */
  List<Tensor> tensors() {
    return Arrays.stream(values).map(input -> input.batch(count)).toList();
  }

  void clear() {
    count = 0;
    Arrays.stream(values).forEach(input -> input.column.truncate(0));
  }

  @Override
  public void close() {
    memory.close();
  }
}
