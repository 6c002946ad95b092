package io.sparktensor.internal.sql;

import static io.sparktensor.internal.sql.Parameter.Kind.SHAPE;
import static io.sparktensor.internal.sql.Parameter.Kind.STRING;
import static io.sparktensor.internal.sql.Parameter.Kind.TENSOR;
import static io.sparktensor.internal.sql.Parameter.Kind.TENSORS;

import io.sparktensor.internal.tensorproto.ByteBudget;
import io.sparktensor.internal.tensorproto.TensorReader;
import io.sparktensor.internal.vector.ConversionErrors;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorList;
import io.sparktensor.tensor.TensorValue;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The functions on tensor lists. */
@SuppressWarnings("serial") // Kernels call private methods, which guard nothing secret.
final class ListFunctions {
  private static final Parameter LIST = TENSOR.named("list");
  private static final String SAMPLE = "tensor_list(array(to_tensor(1), to_tensor(2)))";

  static final List<SqlFunction> ALL =
      List.of(
          SqlFunction.named(
                  "tensor_list",
                  TENSORS.named("tensors"),
                  STRING.optional("dtype"),
                  SHAPE.optional("element_shape"))
              .summary(
                  """
                  Returns a list of tensors of one dtype. The dtype and element shape come from the
                  elements, and given ones must match them. Elements of different shapes give an
                  unknown element shape. An empty list without a dtype has the dtype `variant`.
                  """)
              .example("tensor_show(" + SAMPLE + ")", "list int32 2 x []: [1, 2]")
              .plannedBy(ListFunctions::list),
          SqlFunction.named("tensor_list_from_tensor", TENSOR.named("tensor"))
              .summary("Returns a dense tensor split along its first dimension.")
              .example(
                  "tensor_show(tensor_list_from_tensor(to_tensor(array(array(1, 2), array(3, 4)))))",
                  "list int32 2 x [2]: [[1, 2], [3, 4]]")
              .computedBy(ListFunctions::fromTensor),
          SqlFunction.named("tensor_list_append", LIST, TENSOR.named("tensor"))
              .summary(
                  "Returns the list with one more element. An empty list takes on the tensor's dtype and shape.")
              .example(
                  "tensor_show(tensor_list_append(" + SAMPLE + ", to_tensor(3)))",
                  "list int32 3 x []: [1, 2, 3]")
              .computedBy(ListFunctions::append),
          SqlFunction.named("tensor_list_pop", LIST)
              .returns(
                  new StructType()
                      .add("list", DataTypes.BinaryType, false)
                      .add("element", DataTypes.BinaryType, false))
              .summary(
                  "Returns the list without its last element, and that element. An empty list is an error.")
              .example("tensor_show(tensor_list_pop(" + SAMPLE + ").element)", "dense int32 []: 2")
              .computedBy(ListFunctions::pop),
          SqlFunction.named("tensor_list_stack", LIST)
              .summary(
                  "Returns the elements as one dense tensor. A dense tensor is returned as it is.")
              .example("tensor_show(tensor_list_stack(" + SAMPLE + "))", "dense int32 [2]: [1, 2]")
              .computedBy(ListFunctions::stack),
          SqlFunction.named("tensor_list_length", LIST)
              .returns(DataTypes.IntegerType)
              .summary("Returns the number of elements.")
              .example("tensor_list_length(" + SAMPLE + ")", "2")
              .computedBy((codec, arguments) -> codec.list(arguments[0]).size()));

  private ListFunctions() {}

  private static Kernel list(Call call) {
    Codec codec = call.codec();
    DType dtype = call.dtype(1);
    ShapeReader shapes = call.shape(2, true);
    return arguments -> {
      Shape shape = arguments[2] == null ? null : shapes.read(arguments[2]);
      return codec.encode(TensorList.of(elements(codec, (ArrayData) arguments[0]), dtype, shape));
    };
  }

  private static List<Tensor> elements(Codec codec, ArrayData tensors) {
    codec.budget().chargeOverhead(tensors.numElements(), ByteBudget.BYTES_PER_TENSOR);
    TensorReader reader = codec.partsReader();
    List<Tensor> elements = new ArrayList<>();
    for (int i = 0; i < tensors.numElements(); i++) {
      if (tensors.isNullAt(i)) {
        throw ConversionErrors.nullElement("`tensors`", i);
      }
      elements.add(reader.readPart(tensors.getBinary(i)));
    }
    return elements;
  }

  private static byte[] fromTensor(Codec codec, Object[] arguments) {
    Tensor tensor = TensorReader.as(Tensor.class, codec.nested(arguments[0]));
    if (tensor.shape().rank() > 0) {
      codec.budget().chargeOverhead(tensor.shape().dim(0), ByteBudget.BYTES_PER_TENSOR);
    }
    return codec.encode(TensorList.fromTensor(tensor));
  }

  private static byte[] append(Codec codec, Object[] arguments) {
    TensorList list = codec.list(arguments[0]);
    return codec.encode(list.append(codec.partsReader().readPart((byte[]) arguments[1])));
  }

  private static InternalRow pop(Codec codec, Object[] arguments) {
    TensorList.Popped popped = codec.list(arguments[0]).pop();
    return new GenericInternalRow(
        new Object[] {codec.encode(popped.list()), codec.encode(popped.element())});
  }

  private static byte[] stack(Codec codec, Object[] arguments) {
    TensorValue value = codec.any(arguments[0]);
    return codec.encode(
        value instanceof Tensor ? value : TensorReader.as(TensorList.class, value).stack());
  }
}
