package io.sparktensor.internal.container;

import io.sparktensor.tensor.TensorException;

/** A compressed stream that cannot be decoded. The record reader adds the file and the offset. */
public final class DamagedStreamException extends TensorException {
  private static final long serialVersionUID = 1L;

  private final String wayOut;

  DamagedStreamException(String problem) {
    this(problem, FramingErrors.RESTORE);
  }

  public DamagedStreamException(String problem, String wayOut) {
    super(problem);
    this.wayOut = wayOut;
  }

  static DamagedStreamException cutShort() {
    return new DamagedStreamException("the compressed stream is cut short");
  }

  String wayOut() {
    return wayOut;
  }
}
