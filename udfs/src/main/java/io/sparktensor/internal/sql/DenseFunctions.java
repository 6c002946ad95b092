package io.sparktensor.internal.sql;

import static io.sparktensor.internal.sql.Parameter.Kind.BYTES;
import static io.sparktensor.internal.sql.Parameter.Kind.SHAPE;
import static io.sparktensor.internal.sql.Parameter.Kind.STRING;
import static io.sparktensor.internal.sql.Parameter.Kind.TENSOR;
import static io.sparktensor.internal.sql.Parameter.Kind.VALUE;

import io.sparktensor.internal.convert.TensorDecoder;
import io.sparktensor.internal.convert.TensorEncoder;
import io.sparktensor.proto.Layout;
import io.sparktensor.proto.StructuredValues;
import io.sparktensor.proto.TensorProtos;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;

/** The functions that make dense tensors of values and bytes, and that read any tensor. */
@SuppressWarnings("serial") // Kernels call private methods, which guard nothing secret.
final class DenseFunctions {
  private static final Parameter[] TO_TENSOR = {
    VALUE.named("value"), STRING.optional("dtype"), STRING.optional("layout")
  };
  private static final Parameter[] FROM_TENSOR = {TENSOR.named("tensor"), STRING.named("type")};

  static final List<SqlFunction> ALL =
      List.of(
          SqlFunction.named("to_tensor", TO_TENSOR)
              .summary(
                  """
                  Returns the value as a dense tensor. Rows of unequal length are an error: use
                  `to_ragged` for those. `layout` is `'content'` (the default: raw little-endian
                  bytes, as from `tf.io.serialize_tensor`) or `'fields'` (`float_val`, `int_val` and
                  the other typed fields).
                  """)
              .example(
                  "tensor_show(to_tensor(array(array(1, 2), array(3, 4)), 'float16'))",
                  "dense float16 [2, 2]: [[1.0, 2.0], [3.0, 4.0]]")
              .example("hex(to_tensor(7, 'uint8', 'fields'))", "080412003A0107")
              .plannedBy(DenseFunctions::toTensor),
          SqlFunction.named("try_to_tensor", TO_TENSOR)
              .summary("Does as `to_tensor`, but returns `NULL` for a row that would fail.")
              .example("try_to_tensor(300, 'int8')", "NULL")
              .nullOnError()
              .plannedBy(DenseFunctions::toTensor),
          SqlFunction.named("from_tensor", FROM_TENSOR)
              .returns("the given type", call -> call.ddl(1))
              .summary(
                  """
                  Returns a dense tensor, a ragged tensor or a list as the Spark `type`, written in
                  DDL with one `ARRAY` for each dimension. A list is an outer array. It reads
                  whatever `tf.io.parse_tensor` reads.
                  """)
              .example("from_tensor(to_tensor(array(1, 2, 3), 'uint8'), 'ARRAY<INT>')", "[1, 2, 3]")
              .plannedBy(DenseFunctions::fromTensor),
          SqlFunction.named("try_from_tensor", FROM_TENSOR)
              .returns("the given type", call -> call.ddl(1))
              .summary("Does as `from_tensor`, but returns `NULL` for a row that would fail.")
              .example("try_from_tensor(to_tensor(300), 'TINYINT')", "NULL")
              .nullOnError()
              .plannedBy(DenseFunctions::fromTensor),
          SqlFunction.named(
                  "tensor_from_bytes",
                  BYTES.named("bytes"),
                  STRING.named("dtype"),
                  SHAPE.optional("shape"))
              .summary(
                  """
                  Returns raw little-endian elements, such as pixels, as a tensor of a fixed-width
                  dtype. One dimension may be -1, and `shape` defaults to `[-1]`.
                  """)
              .example(
                  "tensor_show(tensor_from_bytes(X'0102FEFF', 'uint8', array(2, -1)))",
                  "dense uint8 [2, 2]: [[1, 2], [254, 255]]")
              .plannedBy(DenseFunctions::fromBytes),
          SqlFunction.named("tensor_bytes", TENSOR.named("tensor"))
              .returns(DataTypes.BinaryType)
              .summary(
                  "Returns the raw little-endian elements of a dense tensor of a fixed-width dtype.")
              .example("hex(tensor_bytes(to_tensor(array(1, 256), 'int16')))", "01000001")
              .computedBy((codec, arguments) -> rawBytes(codec.dense(arguments[0]))),
          SqlFunction.named("tensor_shape", TENSOR.named("tensor"))
              .returns(DataTypes.createArrayType(DataTypes.LongType))
              .summary(
                  """
                  Returns the size of each dimension, with `NULL` for a ragged one. A list's shape is
                  `[]`, as in TensorFlow.
                  """)
              .example("tensor_shape(to_ragged(array(array(1, 2), array(3))))", "[2, null]")
              .computedBy((codec, arguments) -> sizes(codec.any(arguments[0]).shape())),
          SqlFunction.named("tensor_dtype", TENSOR.named("tensor"))
              .returns(DataTypes.StringType)
              .summary(
                  "Returns the dtype's name: for a ragged tensor that of its values, for a list `variant`.")
              .example("tensor_dtype(to_tensor(1.5))", "float64")
              .computedBy(
                  (codec, arguments) ->
                      UTF8String.fromString(codec.any(arguments[0]).dtype().toString())),
          SqlFunction.named("tensor_show", TENSOR.named("tensor"))
              .returns(DataTypes.StringType)
              .summary(
                  "Returns one short line for people: the kind, dtype, shape and first values.")
              .example(
                  "tensor_show(to_tensor(sequence(1, 100)))",
                  "dense int32 [100]: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, ...]")
              .computedBy(
                  (codec, arguments) -> UTF8String.fromString(codec.any(arguments[0]).toString())),
          SqlFunction.named("to_structured_value", TENSOR.named("tensor"), STRING.optional("kind"))
              .returns(DataTypes.BinaryType)
              .summary(
                  """
                  Returns a SavedModel `StructuredValue` that holds what `tf.make_tensor_proto`
                  gives: in `tensor_value` if `kind` is `'tensor'` (the default), in `numpy_value` if
                  it is `'numpy'`.
                  """)
              .example("hex(to_structured_value(to_tensor(7)))", "BA0307080312003A0107")
              .plannedBy(DenseFunctions::toStructuredValue),
          SqlFunction.named("from_structured_value", BYTES.named("bytes"))
              .summary(
                  "Returns the tensor in a `StructuredValue`'s `tensor_value` or `numpy_value`.")
              .example(
                  "tensor_show(from_structured_value(X'BA0307080312003A0107'))",
                  "dense int32 []: 7")
              .computedBy(
                  (codec, arguments) ->
                      codec.encode(
                          StructuredValues.decode((byte[]) arguments[0], codec.maxBytes()))));

  private DenseFunctions() {}

  private static Kernel toTensor(Call call) {
    TensorEncoder encoder = call.encoder(0, 1);
    long maxBytes = call.maxBytes();
    Kernel kernel =
        call.choice(2, Layout.CONTENT) == Layout.CONTENT
            ? arguments -> encoder.serialize(arguments[0])
            : arguments ->
                TensorProtos.encode(encoder.toTensor(arguments[0]), Layout.FIELDS, maxBytes);
    return new TensorMetadataRule.Described(kernel, encoder.dtype(), null);
  }

  private static Kernel fromTensor(Call call) {
    Codec codec = call.codec();
    TensorDecoder decoder = TensorDecoder.plan(call.ddl(1), call.maxBytes());
    return arguments -> decoder.decode(codec.any(arguments[0]));
  }

  private static Kernel fromBytes(Call call) {
    Codec codec = call.codec();
    DType dtype = checkFixedWidth(DType.parse(call.string(1)));
    ShapeReader shapes = call.shape(2, true);
    Shape vector = Shape.of(Shape.UNKNOWN_DIM);
    return arguments ->
        codec.encode(
            Tensor.wrap(
                dtype,
                shapes.readOr(arguments[2], vector),
                ByteBuffer.wrap((byte[]) arguments[0])));
  }

  private static byte[] rawBytes(Tensor tensor) {
    byte[] bytes = new byte[tensor.size() * checkFixedWidth(tensor.dtype()).byteWidth()];
    tensor.buffer().get(bytes);
    return bytes;
  }

  private static DType checkFixedWidth(DType dtype) {
    if (!dtype.isFixedWidth()) {
      throw FunctionErrors.noRawBytes(dtype);
    }
    return dtype;
  }

  private static ArrayData sizes(Shape shape) {
    ArrayData sizes = UnsafeArrayData.fromPrimitiveArray(shape.dims());
    for (int axis = 0; axis < shape.rank(); axis++) {
      if (shape.dim(axis) == Shape.UNKNOWN_DIM) {
        sizes.setLong(axis, 0);
        sizes.setNullAt(axis);
      }
    }
    return sizes;
  }

  private static Kernel toStructuredValue(Call call) {
    Codec codec = call.codec();
    StructuredValues.Kind kind = call.choice(1, StructuredValues.Kind.TENSOR);
    return arguments -> StructuredValues.encode(codec.dense(arguments[0]), kind, codec.maxBytes());
  }
}
