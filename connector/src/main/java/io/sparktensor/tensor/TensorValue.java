package io.sparktensor.tensor;

/** What one serialized {@code TensorProto} holds: a dense tensor, a ragged tensor or a list. */
public sealed interface TensorValue permits Tensor, RaggedTensorValue, TensorList {
  /** Returns the dtype: for a ragged tensor that of its values, for a list {@code variant}. */
  DType dtype();

  /** Returns the shape: a ragged dimension is unknown, and a list is a scalar. */
  Shape shape();

  /**
   * Returns the size that limits apply to: the bytes of all elements and row splits, and four more
   * for each string. The unset slots of a list count as the zeros that they stand for.
   */
  long byteSize();
}
