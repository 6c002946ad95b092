package io.sparktensor.internal.vector;

import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.TensorException;
import org.apache.arrow.vector.types.pojo.Field;

/** What is said when a vector cannot become a tensor, or a tensor a vector. */
public final class ArrowErrors {
  private ArrowErrors() {}

  public static TensorException wrongKind(String name, boolean isDense) {
    return about(
        name,
        isDense
            ? "has no List or LargeList in it. Use shareDense."
            : "has lists that may differ in length. Use shareRagged.");
  }

  static TensorException nullValue(String name, String level, int index) {
    return about(
        name,
        "has a null at index %s of `%s`, which a tensor cannot hold. Replace it first."
            .formatted(index, level));
  }

  public static TensorException unsupportedType(String name, Field field) {
    return about(
        name,
        "holds `%s`, which has no dtype. Use numbers, booleans, strings or binary, with no dictionary, in lists or not."
            .formatted(field));
  }

  static TensorException outOfBounds(String name) {
    return about(
        name,
        "has offsets or counts that lie outside its data. Check that setValueCount was called.");
  }

  static TensorException beyondItsType(String name, Object value, Type type) {
    return about(
        name, "holds " + value + ", which is beyond its own type " + type + ". Widen the type.");
  }

  static TensorException tooLarge(String name, long bytes) {
    return about(name, "holds " + bytes + " bytes, and a tensor less than 2 GiB. Split it first.");
  }

  static TensorException badExtension(String name, String json, int listSize) {
    return about(
        name,
        "has the fixed_shape_tensor metadata '%s', which gives no shape of %s elements."
            .formatted(json, listSize));
  }

  static TensorException permuted(String name, String permutation) {
    return about(
        name,
        "has the permutation %s, but a tensor is row-major. Transpose it where it is written."
            .formatted(permutation));
  }

  public static TensorException scalar() {
    return new TensorException(
        "A scalar has no rows to make a vector of. Reshape it to [1] first.");
  }

  public static TensorException tooManyRows(Shape shape) {
    return new TensorException(
        "An Arrow vector has fewer than 2^31 rows, but the shape is " + shape + ".");
  }

  private static TensorException about(String name, String problem) {
    return new TensorException("The vector `" + name + "` " + problem);
  }
}
