package io.sparktensor.internal.device;

import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;

/**
 * Requests of one group, which a device runs in one call. Together their results are less than 2
 * GiB.
 *
 * @param count at least 1
 * @param inputs the elements of all their inputs, end to end
 */
public record Requests(Request.Group group, int count, Tensor inputs) {
  public static Requests of(Request only) {
    return new Requests(only.group(), 1, only.input());
  }

  /** Returns the input of one request: a scalar for a fill, and otherwise in any shape. */
  Tensor input(int index) {
    if (count == 1) {
      return group.fills() ? inputs.reshape(Shape.scalar()) : inputs;
    }
    return (group.fills() ? inputs.reshape(count) : inputs.reshape(count, inputs.size() / count))
        .row(index);
  }
}
