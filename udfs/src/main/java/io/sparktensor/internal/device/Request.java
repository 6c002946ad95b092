package io.sparktensor.internal.device;

import io.sparktensor.internal.tensorproto.ByteBudget;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;

/**
 * Work for a device. A request has been checked against TensorFlow's rules and the size limit, so
 * every device gives the same result and none has cause to refuse it.
 */
public sealed interface Request {
  /** Returns the tensor that the device is given. */
  Tensor input();

  /** Returns the shape of the result, which is fully known. */
  Shape shape();

  /** Returns what another request must share with this one to run in the same call. */
  default Group group() {
    return new Group(this instanceof Fill, input().dtype(), shape());
  }

  /** Returns the size of the result, as {@link Tensor#byteSize} counts it. */
  default long resultBytes() {
    return input().byteSize() * (this instanceof Fill ? shape().numElements() : 1);
  }

  /** Whether requests fill or reshape, and the dtype and shape of their results. */
  record Group(boolean fills, DType dtype, Shape shape) {}

  /** Repeats a scalar. */
  record Fill(Tensor input, Shape shape) implements Request {}

  /** Gives the same elements another shape. */
  record Reshape(Tensor input, Shape shape) implements Request {}

  /** Checks {@code tf.fill} of a tensor with one element. */
  static Request fill(Tensor value, Shape shape, long maxBytes) {
    new ByteBudget(maxBytes).charge(shape.numElements(), value.byteSize());
    return new Fill(value.reshape(Shape.scalar()), shape);
  }

  /** Checks {@code tf.reshape}, and infers an unknown dimension. */
  static Request reshape(Tensor tensor, Shape shape) {
    return new Reshape(tensor, tensor.reshape(shape).shape());
  }

  /** Checks eager {@code tf.constant}. */
  static Request constant(Tensor value, Shape shape, long maxBytes) {
    return repeats(value, shape)
        ? fill(value, shape, maxBytes)
        : new Reshape(value, Tensor.constant(value, null, shape).shape());
  }

  /** Checks graph-mode {@code constant}. Padding is no op of TensorFlow's, so it is done here. */
  static Request constantV1(Tensor value, Shape shape, boolean verifyShape, long maxBytes) {
    long missing = shape.numElements() - value.size();
    if (missing > 0 && !verifyShape) {
      if (value.size() <= 1) {
        return fill(
            value.size() == 1 ? value : Tensor.zeros(value.dtype(), Shape.scalar()),
            shape,
            maxBytes);
      }
      long lastBytes = value.reshape(value.size()).row(value.size() - 1).byteSize();
      new ByteBudget(maxBytes).charge(1, value.byteSize()).charge(missing, lastBytes);
    }
    return new Reshape(Tensor.constantV1(value, null, shape, verifyShape), shape);
  }

  private static boolean repeats(Tensor value, Shape shape) {
    return value.size() == 1 && shape.numElements() != 1;
  }
}
