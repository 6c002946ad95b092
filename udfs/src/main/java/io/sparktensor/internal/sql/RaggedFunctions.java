package io.sparktensor.internal.sql;

import static io.sparktensor.internal.sql.Parameter.Kind.INT;
import static io.sparktensor.internal.sql.Parameter.Kind.SHAPE;
import static io.sparktensor.internal.sql.Parameter.Kind.STRING;
import static io.sparktensor.internal.sql.Parameter.Kind.TENSOR;
import static io.sparktensor.internal.sql.Parameter.Kind.VALUE;

import io.sparktensor.internal.convert.TensorEncoder;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.RaggedTensorValue;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;

/** The functions that make ragged tensors, take them apart and pad them. */
@SuppressWarnings("serial") // Kernels call private methods, which guard nothing secret.
final class RaggedFunctions {
  private static final Parameter RAGGED = TENSOR.named("r");
  private static final String SAMPLE = "to_ragged(array(array(1, 2), array(), array(3)))";

  static final List<SqlFunction> ALL =
      List.of(
          SqlFunction.named(
                  "to_ragged",
                  VALUE.named("value"),
                  STRING.optional("dtype"),
                  INT.optional("ragged_rank"),
                  STRING.optional("splits_dtype"))
              .summary(
                  """
                  Returns arrays nested 2 or more deep as a ragged tensor. `ragged_rank` defaults to
                  the depth less 1; with less, the inner dimensions must be uniform. `splits_dtype`
                  is `'int64'` (the default) or `'int32'`.
                  """)
              .example("tensor_show(" + SAMPLE + ")", "ragged int32 [3, ?]: [[1, 2], [], [3]]")
              .plannedBy(RaggedFunctions::toRagged),
          SqlFunction.named(
                  "ragged_from_row_splits", TENSOR.named("values"), TENSOR.named("row_splits"))
              .summary(
                  """
                  Returns dense or ragged `values` split into rows. `row_splits` is a vector of
                  `int32` or `int64`, the same at every level, that starts at 0, never decreases and
                  ends at the number of values.
                  """)
              .example(
                  "tensor_show(ragged_from_row_splits(to_tensor(array(7, 8, 9)), to_tensor(array(0, 1, 3))))",
                  "ragged int32 [2, ?]: [[7], [8, 9]]")
              .computedBy(RaggedFunctions::fromRowSplits),
          SqlFunction.named("ragged_values", RAGGED)
              .summary(
                  "Returns the rows joined end to end: ragged again if the ragged rank is above 1.")
              .example("tensor_show(ragged_values(" + SAMPLE + "))", "dense int32 [3]: [1, 2, 3]")
              .computedBy((codec, arguments) -> codec.encode(codec.ragged(arguments[0]).values())),
          SqlFunction.named("ragged_flat_values", RAGGED)
              .summary("Returns the innermost values, as a dense tensor.")
              .example(
                  "tensor_show(ragged_flat_values(" + SAMPLE + "))", "dense int32 [3]: [1, 2, 3]")
              .computedBy(
                  (codec, arguments) -> codec.encode(codec.ragged(arguments[0]).flatValues())),
          SqlFunction.named("ragged_row_splits", RAGGED)
              .summary("Returns where each row starts among the values, and where the last ends.")
              .example(
                  "tensor_show(ragged_row_splits(" + SAMPLE + "))", "dense int64 [4]: [0, 2, 2, 3]")
              .computedBy(
                  (codec, arguments) -> codec.encode(codec.ragged(arguments[0]).rowSplits())),
          SqlFunction.named("ragged_nested_row_splits", RAGGED)
              .returns(DataTypes.createArrayType(DataTypes.BinaryType, false))
              .summary("Returns the row splits of every level as tensors, outermost first.")
              .example(
                  "tensor_show(ragged_nested_row_splits(" + SAMPLE + ")[0])",
                  "dense int64 [4]: [0, 2, 2, 3]")
              .computedBy(RaggedFunctions::nestedRowSplits),
          SqlFunction.named("ragged_rank", RAGGED)
              .returns(DataTypes.IntegerType)
              .summary("Returns the number of ragged dimensions.")
              .example("ragged_rank(" + SAMPLE + ")", "1")
              .computedBy((codec, arguments) -> codec.ragged(arguments[0]).raggedRank()),
          SqlFunction.named(
                  "ragged_to_tensor",
                  RAGGED,
                  VALUE.optional("default_value"),
                  SHAPE.optional("shape"))
              .summary(
                  """
                  Returns a dense tensor, with rows padded or cut as `RaggedTensor.to_tensor` does.
                  A -1 in `shape` keeps the longest row. `default_value` is a scalar; left out, or an
                  untyped `NULL`, it is zero.
                  """)
              .example(
                  "tensor_show(ragged_to_tensor(" + SAMPLE + ", -1))",
                  "dense int32 [3, 2]: [[1, 2], [-1, -1], [3, -1]]")
              .plannedBy(RaggedFunctions::toTensor));

  private RaggedFunctions() {}

  private static Kernel toRagged(Call call) {
    TensorEncoder encoder = call.encoder(0, 1);
    int raggedRank = call.integer(2, encoder.rank() - 1);
    DType splitsDType = Objects.requireNonNullElse(call.dtype(3), DType.INT64);
    if (!(call.type(0) instanceof NullType)) {
      encoder.checkRagged(raggedRank, splitsDType);
    }
    Kernel kernel = arguments -> encoder.serializeRagged(arguments[0], raggedRank, splitsDType);
    // The generated parser decodes only splits of int64.
    return splitsDType == DType.INT64
        ? new TensorMetadataRule.Described(kernel, encoder.dtype(), raggedRank)
        : kernel;
  }

  private static byte[] fromRowSplits(Codec codec, Object[] arguments) {
    return codec.encode(
        RaggedTensorValue.of(codec.nested(arguments[0]), codec.dense(arguments[1])));
  }

  private static ArrayData nestedRowSplits(Codec codec, Object[] arguments) {
    return new GenericArrayData(
        codec.ragged(arguments[0]).nestedRowSplits().stream().map(codec::encode).toArray());
  }

  private static Kernel toTensor(Call call) {
    Codec codec = call.codec();
    ShapeReader shapes = call.shape(2, true);
    DataType defaultType = call.type(1);
    if (TensorEncoder.plan(defaultType, null, codec.maxBytes()).rank() > 0) {
      throw FunctionErrors.notScalar("default_value", defaultType);
    }
    Map<DType, TensorEncoder> encoders = new ConcurrentHashMap<>();
    return arguments -> {
      RaggedTensorValue ragged = codec.ragged(arguments[0]);
      // Only the row tells the dtype that the default value must take.
      Tensor defaultValue =
          arguments[1] == null
              ? Tensor.zeros(ragged.dtype(), Shape.scalar())
              : encoders
                  .computeIfAbsent(
                      ragged.dtype(),
                      dtype -> TensorEncoder.plan(defaultType, dtype, codec.maxBytes()))
                  .toTensor(arguments[1]);
      Shape shape = ragged.paddedShape(shapes.readOr(arguments[2], Shape.unknown()));
      codec.budget().charge(shape.numElements(), defaultValue.byteSize());
      return codec.encode(ragged.toTensor(defaultValue, shape));
    };
  }
}
