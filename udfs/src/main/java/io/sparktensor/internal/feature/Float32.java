package io.sparktensor.internal.feature;

/** Where TensorFlow's float32 differs from Java's. */
final class Float32 {
  private Float32() {}

  /** TensorFlow's kernels take subnormal operands and results for zero. */
  static float flush(float value) {
    return Math.abs(value) < Float.MIN_NORMAL ? Math.copySign(0f, value) : value;
  }
}
