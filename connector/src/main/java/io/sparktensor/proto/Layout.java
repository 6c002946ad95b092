package io.sparktensor.proto;

/** Where a {@code TensorProto} keeps its elements. TensorFlow reads both. */
public enum Layout {
  /**
   * Raw little-endian bytes in {@code tensor_content}, and strings in {@code string_val}, as {@code
   * tf.io.serialize_tensor} writes.
   */
  CONTENT,
  /** The dtype's repeated field, such as {@code float_val} or {@code int_val}. */
  FIELDS
}
