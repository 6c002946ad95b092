package io.sparktensor.internal.tfrecord;

import io.sparktensor.tensor.TensorException;

/** A compressed stream that cannot be decoded. The record reader adds the file and the offset. */
public final class DamagedStreamException extends TensorException {
  private static final long serialVersionUID = 1L;

  public DamagedStreamException(String problem) {
    super(problem);
  }
}
