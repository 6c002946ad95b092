package io.sparktensor.internal.predict;

import io.sparktensor.arrow.Shared;
import io.sparktensor.internal.device.ElementVector;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** Rows whose values have equal shapes, in an Arrow vector for each input: one call of a model. */
final class RowGroup implements AutoCloseable {
  private final ModelInput[] inputs;
  private final List<@Nullable Shape> shapes;
  private final ElementVector[] vectors;

  /** Where each row is in its batch. */
  private int[] indices = new int[1];

  private int count;

  /** Takes the shape of each input's converted value, or null for a plain scalar. */
  RowGroup(ModelInput[] inputs, List<@Nullable Shape> shapes, BufferAllocator memory) {
    this.inputs = inputs;
    this.shapes = shapes;
    this.vectors =
        Arrays.stream(inputs)
            .map(input -> new ElementVector(input.gatheredAs(), memory))
            .toArray(ElementVector[]::new);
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
    for (int i = 0; i < inputs.length; i++) {
      Tensor value = converted[i];
      if (value == null) {
        bytes += inputs[i].addPlain(row, vectors[i]);
      } else {
        vectors[i].add(value);
        bytes += value.byteSize();
      }
    }
    if (count == indices.length) {
      indices = Arrays.copyOf(indices, 2 * count);
    }
    indices[count++] = index;
    return bytes;
  }

  /** Lends out the vectors as the model's input tensors. */
  <T> T withTensors(Function<List<Tensor>, T> user) {
    List<Shared<Tensor>> shared = new ArrayList<>();
    try {
      List<Tensor> tensors = new ArrayList<>();
      for (int i = 0; i < inputs.length; i++) {
        shared.add(vectors[i].share());
        tensors.add(inputs[i].batch(shared.get(i).get(), count, shapes.get(i)));
      }
      return user.apply(tensors);
    } finally {
      shared.forEach(Shared::close);
    }
  }

  void clear() {
    count = 0;
    Arrays.stream(vectors).forEach(ElementVector::clear);
  }

  @Override
  public void close() {
    Arrays.stream(vectors).forEach(ElementVector::close);
  }
}
