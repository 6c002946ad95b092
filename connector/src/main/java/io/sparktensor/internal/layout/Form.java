package io.sparktensor.internal.layout;

/** How a leaf's values lie in a record. */
public enum Form {
  /** One list under the key: a scalar, a flat array, or a declared shape, flattened. */
  LIST,
  /** Flat values, and a list of row lengths for each level but the outermost. */
  ROW_LENGTHS,
  /** A feature list, with one step for each element of the outermost array. */
  STEPS,
  /** One dense tensor. In a {@code Batch} its first dimension is the rows. */
  DENSE_TENSOR,
  /** One ragged tensor. In a {@code Batch} its first dimension is the rows. */
  RAGGED_TENSOR;

  public boolean isTensor() {
    return this == DENSE_TENSOR || this == RAGGED_TENSOR;
  }
}
