package io.sparktensor.fuzz;

import io.sparktensor.internal.convert.SparkTypes;
import io.sparktensor.internal.convert.TensorDecoder;
import io.sparktensor.internal.convert.TensorEncoder;
import io.sparktensor.internal.tensorproto.TensorWriter;
import io.sparktensor.internal.vector.Type;
import io.sparktensor.proto.StructuredValues;
import io.sparktensor.proto.TensorProtos;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorList;
import io.sparktensor.tensor.TensorValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;

/**
 * {@code TensorProto} and {@code StructuredValue}, into the Java values and on into Spark's arrays.
 *
 * <p>The choices are the element type and the depth of the arrays.
 */
final class TensorTarget implements FuzzTarget {
  private static final long MAX_BYTES = 1 << 16;
  private static final List<DataType> ELEMENTS =
      Stream.of(
              "BOOLEAN",
              "TINYINT",
              "SMALLINT",
              "INT",
              "BIGINT",
              "DECIMAL(20,0)",
              "FLOAT",
              "DOUBLE",
              "STRING",
              "BINARY",
              "DATE",
              "TIMESTAMP",
              "STRUCT<real: FLOAT, imag: FLOAT>",
              "STRUCT<real: DOUBLE, imag: DOUBLE>")
          .map(DataType::fromDDL)
          .toList();

  @Override
  public List<Input> seeds() {
    List<Input> seeds = new ArrayList<>();
    for (DType dtype : DType.values()) {
      if (dtype == DType.RESOURCE || dtype == DType.VARIANT) {
        continue;
      }
      String ddl = dtype == DType.BOOL ? "BOOLEAN" : dtype == DType.STRING ? "STRING" : "INT";
      DataType type = SparkTypes.nest(DataType.fromDDL(ddl), 2);
      TensorEncoder encoder = TensorEncoder.plan(type, dtype, MAX_BYTES);
      ArrayData value = (ArrayData) Sample.valueOf(type, 1);
      Tensor dense = encoder.toTensor(value);
      int element = Math.max(0, ELEMENTS.indexOf(SparkTypes.toSpark(Type.holding(dtype))));
      Stream.of(
              TensorProtos.encode(dense),
              TensorWriter.write(dense, true, MAX_BYTES),
              encoder.serializeRagged(value, 1, DType.INT32),
              TensorProtos.encode(TensorList.fromTensor(dense)),
              StructuredValues.encode(dense, StructuredValues.Kind.TENSOR))
          .forEach(bytes -> seeds.add(new Input(element, 2, 0, bytes)));
    }
    return seeds;
  }

  @Override
  public void run(Input input) {
    byte[] bytes = input.content();
    FuzzTarget.succeeds(() -> StructuredValues.decode(bytes, MAX_BYTES));
    TensorValue view = TensorProtos.view(bytes, 0, bytes.length, MAX_BYTES);
    DataType type = SparkTypes.nest(FuzzTarget.pick(ELEMENTS, input.first()), input.second() % 4);
    FuzzTarget.succeeds(() -> TensorDecoder.plan(type, MAX_BYTES).decode(view));

    TensorValue value = TensorProtos.decode(bytes, TensorValue.class, MAX_BYTES);
    FuzzTarget.check(!value.toString().isEmpty(), "every value can be shown");
    byte[] written = TensorProtos.encode(value);
    FuzzTarget.check(
        Arrays.equals(written, TensorProtos.encode(TensorProtos.decode(written))),
        "what was read is written, and read again, unchanged");
    if (value instanceof TensorList list) {
      list.stack();
    }
  }
}
