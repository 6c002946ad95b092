package io.sparktensor.arrow;

import io.sparktensor.internal.vector.BufferLease;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorValue;

/**
 * A tensor that keeps Arrow buffers allocated until it is closed. After that, reading the tensor or
 * a view of it throws {@link IllegalStateException}; {@link Tensor#copy} gives one that lasts. It
 * must not be closed while another thread is reading.
 *
 * @param <T> the kind of tensor
 */
public final class Shared<T extends TensorValue> implements AutoCloseable {
  private final T value;
  private final BufferLease lease;

  Shared(T value, BufferLease lease) {
    this.value = value;
    this.lease = lease;
  }

  /** Returns the tensor. */
  public T get() {
    return value;
  }

  /** Lets go of the buffers. Closing again does nothing. */
  @Override
  public void close() {
    lease.close();
  }
}
