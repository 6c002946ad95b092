package io.sparktensor.internal.layout;

/** The keys and column names that no user chooses. */
public final class Keys {
  /** Ends the key of the values of nested arrays, as in TensorFlow Datasets. */
  public static final String FLAT_VALUES = "/ragged_flat_values";

  /** Ends the name of an inferred feature list whose key is in the context as well. */
  public static final String SEQUENCE = "/sequence";

  /** The column that {@code ByteArray} records are read as. */
  public static final String BYTE_ARRAY = "byteArray";

  private Keys() {}

  public static String flatValues(String key) {
    return key + FLAT_VALUES;
  }

  /** The lengths of the arrays that are {@code level + 1} levels inside the outermost. */
  public static String rowLengths(String key, int level) {
    return key + "/ragged_row_lengths_" + level;
  }

  /** Set for a struct that is there although all its leaves are null. */
  public static String present(String key) {
    return key + "/_present";
  }

  /** In a {@code Batch}, which rows are not null. */
  public static String valid(String key) {
    return key + "/_valid";
  }
}
