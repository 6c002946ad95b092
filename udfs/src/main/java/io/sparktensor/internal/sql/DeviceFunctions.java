package io.sparktensor.internal.sql;

import static io.sparktensor.internal.sql.Parameter.Kind.BOOLEAN;
import static io.sparktensor.internal.sql.Parameter.Kind.SHAPE;
import static io.sparktensor.internal.sql.Parameter.Kind.STRING;
import static io.sparktensor.internal.sql.Parameter.Kind.TENSOR;
import static io.sparktensor.internal.sql.Parameter.Kind.VALUE;

import io.sparktensor.internal.convert.TensorEncoder;
import io.sparktensor.internal.device.Request;
import io.sparktensor.tensor.Tensor;
import java.util.List;

/** The functions that a device can run: each turns its arguments into a {@link Request}. */
final class DeviceFunctions {
  static final List<SqlFunction> ALL =
      List.of(
          SqlFunction.named(
                  "tensor_constant",
                  VALUE.named("value"),
                  STRING.optional("dtype"),
                  SHAPE.optional("shape"))
              .summary(
                  """
                  Does as eager `tf.constant`: as many elements as `shape` holds are reshaped, a
                  single element fills it, and any other number is an error.
                  """)
              .example(
                  "tensor_show(tensor_constant(array(1, 2, 3, 4), 'int64', array(2, 2)))",
                  "dense int64 [2, 2]: [[1, 2], [3, 4]]")
              .plannedBy(DeviceFunctions::constant),
          SqlFunction.named(
                  "tensor_constant_v1",
                  VALUE.named("value"),
                  STRING.optional("dtype"),
                  SHAPE.optional("shape"),
                  BOOLEAN.optional("verify_shape"))
              .summary(
                  """
                  Does as graph-mode `tf.compat.v1.constant`: too few elements are padded with the
                  last one, and too many are an error. With `verify_shape`, the value must have
                  exactly that shape.
                  """)
              .example(
                  "tensor_show(tensor_constant_v1(array(1, 2), NULL, array(4)))",
                  "dense int32 [4]: [1, 2, 2, 2]")
              .plannedBy(DeviceFunctions::constantV1),
          SqlFunction.named(
                  "tensor_fill",
                  SHAPE.named("dims"),
                  VALUE.named("value"),
                  STRING.optional("dtype"))
              .summary("Does as `tf.fill`: repeats a scalar value.")
              .example(
                  "tensor_show(tensor_fill(array(2, 2), 0.5, 'float32'))",
                  "dense float32 [2, 2]: [[0.5, 0.5], [0.5, 0.5]]")
              .plannedBy(DeviceFunctions::fill),
          SqlFunction.named("tensor_reshape", TENSOR.named("tensor"), SHAPE.named("shape"))
              .summary("Does as `tf.reshape` on a dense tensor. One dimension may be -1.")
              .example(
                  "tensor_show(tensor_reshape(to_tensor(sequence(1, 6)), array(-1, 3)))",
                  "dense int32 [2, 3]: [[1, 2, 3], [4, 5, 6]]")
              .plannedBy(DeviceFunctions::reshape));

  private DeviceFunctions() {}

  private static Kernel constant(Call call) {
    TensorEncoder encoder = call.encoder(0, 1);
    ShapeReader shapes = call.shape(2, false);
    long maxBytes = call.maxBytes();
    return new DeviceKernel(
        call.codec(),
        arguments -> {
          Tensor value = encoder.toTensor(arguments[0]);
          return Request.constant(value, shapes.readOr(arguments[2], value.shape()), maxBytes);
        });
  }

  private static Kernel constantV1(Call call) {
    TensorEncoder encoder = call.encoder(0, 1);
    ShapeReader shapes = call.shape(2, false);
    boolean verifyShape = call.flag(3);
    long maxBytes = call.maxBytes();
    return new DeviceKernel(
        call.codec(),
        arguments -> {
          Tensor value = encoder.toTensor(arguments[0]);
          return Request.constantV1(
              value, shapes.readOr(arguments[2], value.shape()), verifyShape, maxBytes);
        });
  }

  private static Kernel fill(Call call) {
    ShapeReader shapes = call.shape(0, false);
    TensorEncoder encoder = call.encoder(1, 2);
    long maxBytes = call.maxBytes();
    if (encoder.rank() > 0) {
      throw FunctionErrors.notScalar("value", call.type(1));
    }
    return new DeviceKernel(
        call.codec(),
        arguments ->
            Request.fill(encoder.toTensor(arguments[1]), shapes.read(arguments[0]), maxBytes));
  }

  private static Kernel reshape(Call call) {
    Codec codec = call.codec();
    ShapeReader shapes = call.shape(1, true);
    return new DeviceKernel(
        codec, arguments -> Request.reshape(codec.dense(arguments[0]), shapes.read(arguments[1])));
  }
}
