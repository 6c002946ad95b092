package io.sparktensor.tensor;

import org.jspecify.annotations.Nullable;

/** Input that was refused: a value, an option or a file. The message says what to change. */
public class TensorException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception with a message for the user. */
  public TensorException(String message) {
    super(message);
  }

  /** Creates an exception with a message for the user, and the failure behind it, if any. */
  public TensorException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
