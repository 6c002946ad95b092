package io.sparktensor.internal.device;

import static java.util.stream.Collectors.joining;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/** One way to call a model. Inputs and outputs are in the order of their names. */
public record Signature(String name, List<Port> inputs, List<Port> outputs)
    implements Serializable {

  /**
   * An input or an output.
   *
   * @param tensor what the graph calls it, such as {@code StatefulPartitionedCall:0}; empty for a
   *     sparse or ragged one, whose dtype is then {@code variant}
   */
  public record Port(String name, String tensor, DType dtype, Shape shape) implements Serializable {
    /** Returns the shape without the batch dimension. */
    public Shape rowShape() {
      return shape.hasRank() ? Shape.of(Arrays.copyOfRange(shape.dims(), 1, shape.rank())) : shape;
    }

    /** Returns text such as {@code x: float32 [None, 3]}, with the shape as Python writes it. */
    @Override
    public String toString() {
      return name
          + ": "
          + (tensor.isEmpty()
              ? "sparse or ragged"
              : dtype + " " + shape.toString().replace("?", "None"));
    }
  }

  @Override
  public String toString() {
    return name + list(inputs) + " -> " + list(outputs);
  }

  private static String list(List<Port> ports) {
    return ports.stream().map(Port::toString).collect(joining(", ", "(", ")"));
  }
}
