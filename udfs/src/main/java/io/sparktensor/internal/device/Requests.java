package io.sparktensor.internal.device;

import io.sparktensor.tensor.Tensor;
import java.util.stream.IntStream;

/**
 * Requests of one group, which a device runs in one call. Together their results are less than 2
 * GiB.
 *
 * @param count at least 1
 * @param inputs the elements of all their inputs, end to end, as in an {@link ElementVector}
 */
public record Requests(Request.Group group, int count, Tensor inputs) {
  public static Requests of(Request only) {
    return new Requests(only.group(), 1, only.input());
  }

  /** Returns the input of one request: a scalar for a fill, and otherwise in any shape. */
  Tensor input(int index) {
    if (count == 1 && inputs.dtype() == group.dtype()) {
      return group.fills() && inputs.shape().rank() > 0 ? inputs.row(0) : inputs;
    }
    Tensor input =
        (group.fills() ? inputs : inputs.reshape(count, inputs.size() / count)).row(index);
    if (input.dtype() == group.dtype()) {
      return input;
    }
    int[] offsets = IntStream.rangeClosed(0, input.size()).map(input::byteOffset).toArray();
    return Tensor.wrapStrings(
        group.dtype(), group.fills() ? input.shape() : group.shape(), input.buffer(), offsets);
  }
}
