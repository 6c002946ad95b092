package io.sparktensor.internal.leaf;

import io.sparktensor.tensor.TensorException;

/**
 * A record that is whole, but does not parse or does not fit the schema. The lenient read modes
 * skip these. The message is the problem and the way out; callers add where the record is.
 */
public final class MalformedRecordException extends TensorException {
  private static final long serialVersionUID = 1L;

  public MalformedRecordException(String message) {
    super(message);
  }
}
