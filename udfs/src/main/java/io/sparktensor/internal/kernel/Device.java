package io.sparktensor.internal.kernel;

import io.sparktensor.tensor.Tensor;

/** Where fill and reshape run. */
public interface Device {
  /** Runs them in Java, with no native code. */
  Device JVM =
      request ->
          request instanceof Request.Fill
              ? Tensor.fill(request.shape(), request.input())
              : request.input().reshape(request.shape());

  /** Returns the result of a request, in memory that needs no closing. */
  Tensor run(Request request);
}
