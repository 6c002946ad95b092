package io.sparktensor.internal.kernel;

import io.sparktensor.tensor.Tensor;
import java.util.List;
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
        for (Request request : requests) {
          results.accept(
              request instanceof Request.Fill
                  ? Tensor.fill(request.shape(), request.input())
                  : request.input().reshape(request.shape()));
        }
        return Location.JVM;
      };

  /**
   * Runs requests in one call, and returns where their results really were.
   *
   * @param requests at least one, all of one {@link Request#group}. Together their results are less
   *     than 2 GiB.
   * @param results is given each result in order, and must copy what it keeps
   */
  Location run(List<Request> requests, Consumer<Tensor> results);
}
