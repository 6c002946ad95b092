package io.sparktensor.internal.device;

import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.util.function.Consumer;

/** Where fill and reshape run. A device is safe for concurrent tasks. */
public interface Device {
  /** Where a result was made. */
  enum Location {
    JVM,
    CPU,
    GPU
  }

  /** Runs them in Java, with no native code. */
  Device JVM =
      (requests, results) -> {
        Shape shape = requests.group().shape();
        for (int i = 0; i < requests.count(); i++) {
          Tensor input = requests.input(i);
          results.accept(
              requests.group().fills() ? Tensor.fill(shape, input) : input.reshape(shape));
        }
        return Location.JVM;
      };

  /**
   * Runs requests in one call, and returns where their results really were.
   *
   * @param results is given each result in order, and must copy what it keeps
   */
  Location run(Requests requests, Consumer<Tensor> results);
}
