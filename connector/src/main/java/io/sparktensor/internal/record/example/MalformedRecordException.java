package io.sparktensor.internal.record.example;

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

  static MalformedRecordException notAnExample(String problem) {
    return new MalformedRecordException(
        "It is not an Example or a SequenceExample: "
            + problem
            + ". Set recordType=ByteArray to read the records as they are.");
  }
}
