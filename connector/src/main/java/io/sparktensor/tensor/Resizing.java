package io.sparktensor.tensor;

import java.util.Arrays;

/** TensorFlow's rules for giving elements a shape: reshape, and the two kinds of constant. */
final class Resizing {
  private Resizing() {}

  static Tensor constant(Tensor value, Shape shape) {
    if (value.size() != 1 && value.size() != shape.numElements()) {
      throw TensorErrors.neitherOneNorAll(value.size(), shape);
    }
    return pad(value, shape);
  }

  static Tensor constantV1(Tensor value, Shape shape, boolean verifyShape) {
    if (verifyShape && !shape.equals(value.shape())) {
      throw TensorErrors.shapeNotVerified(value.shape(), shape);
    }
    if (value.size() > shape.numElements()) {
      throw TensorErrors.tooManyElements(value.size(), shape);
    }
    return pad(value, shape);
  }

  /** Repeats the last element, or zero if there is none, until the shape is full. */
  static Tensor pad(Tensor value, Shape shape) {
    int given = value.size();
    if (given == shape.numElements()) {
      return shape.equals(value.shape()) ? value : value.reshape(shape);
    }
    TensorBuilder padded = new TensorBuilder(value.dtype(), shape);
    if (given > 0 && given < shape.numElements()) {
      padded.append(value, 0, given).repeat(value, given - 1, (int) shape.numElements() - given);
    }
    return padded.build();
  }

  /** Returns the shape that {@code tf.reshape} gives, with an unknown size inferred. */
  static Shape resolve(Shape source, Shape target) {
    Shape result = target.isFullyDefined() ? target : infer(source, target);
    if (result.numElements() != source.numElements()) {
      throw TensorErrors.cannotReshape(source, target);
    }
    return result;
  }

  /** As in TensorFlow, a zero in the target leaves the zeros on both sides out of the division. */
  private static Shape infer(Shape source, Shape target) {
    long[] dims = target.dims();
    if (Arrays.stream(dims).filter(dim -> dim == Shape.UNKNOWN_DIM).count() > 1) {
      throw TensorErrors.severalUnknownDimensions(dims);
    }
    boolean hasZero = Arrays.stream(dims).anyMatch(dim -> dim == 0);
    long available = hasZero ? productOfPositive(source.dims()) : source.numElements();
    long missing = available / productOfPositive(dims);
    Arrays.setAll(dims, axis -> dims[axis] == Shape.UNKNOWN_DIM ? missing : dims[axis]);
    return Shape.of(dims);
  }

  private static long productOfPositive(long[] dims) {
    return Shape.of(Arrays.stream(dims).filter(dim -> dim > 0).toArray()).numElements();
  }
}
