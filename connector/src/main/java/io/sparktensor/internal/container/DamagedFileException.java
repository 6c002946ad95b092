package io.sparktensor.internal.container;

import io.sparktensor.tensor.TensorException;

/** Bytes that are not a whole, valid record. {@link RecordReader#skipDamage} moves past them. */
public final class DamagedFileException extends TensorException {
  private static final long serialVersionUID = 1L;

  DamagedFileException(String message) {
    super(message);
  }
}
