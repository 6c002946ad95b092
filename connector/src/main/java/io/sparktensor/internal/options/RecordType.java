package io.sparktensor.internal.options;

/** What one record holds. */
public enum RecordType {
  EXAMPLE("Example"),
  SEQUENCE_EXAMPLE("SequenceExample"),
  /** An {@code Example} of many rows, with one tensor for each leaf. */
  BATCH("Batch"),
  /** The bytes of one binary column. */
  BYTE_ARRAY("ByteArray");

  /** The most rows in a {@code Batch} record. */
  public static final int MAX_ROWS = 1 << 20;

  private final String label;

  RecordType(String label) {
    this.label = label;
  }

  /** The name in options and in files. */
  @Override
  public String toString() {
    return label;
  }
}
