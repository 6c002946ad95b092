package io.sparktensor.internal.predict;

import io.sparktensor.internal.convert.SparkTypes;
import io.sparktensor.internal.convert.TensorDecoder;
import io.sparktensor.internal.device.Signature.Port;
import io.sparktensor.internal.vector.Type;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Turns the tensors that one call of a model gives into a struct for each row. */
final class ModelOutputs implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The decoder takes a whole batch, as an array with an element for each row. */
  private record Output(Port port, DataType type, TensorDecoder decoder) implements Serializable {}

  private final ArrayList<Output> outputs = new ArrayList<>();

  final StructType type;

  /** The size of a row's outputs, as far as the signature tells. */
  final long rowBytes;

  ModelOutputs(List<Port> ports, long maxBytes) {
    StructType struct = new StructType();
    double bytes = 0;
    for (Port port : ports) {
      DataType field = SparkTypes.toSpark(Type.holding(port.dtype()));
      double portBytes = port.dtype().byteWidth();
      for (long size : port.rowShape().dims()) {
        field = DataTypes.createArrayType(field);
        portBytes *= (double) Math.abs(size);
      }
      if (portBytes > maxBytes) {
        throw ModelErrors.outputTooLarge(port, maxBytes);
      }
      outputs.add(
          new Output(port, field, TensorDecoder.plan(DataTypes.createArrayType(field), maxBytes)));
      struct = struct.add(port.name(), field);
      bytes += portBytes;
    }
    this.type = struct;
    this.rowBytes = (long) bytes;
  }

  /** Returns structs that share no memory with the tensors, or throws a TensorException. */
  InternalRow[] rows(List<Tensor> tensors, int count) {
    Object[][] values = new Object[count][outputs.size()];
    for (int field = 0; field < outputs.size(); field++) {
      Output output = outputs.get(field);
      Shape shape = tensors.get(field).shape();
      if (!shape.isCompatibleWith(output.port().shape()) || shape.dim(0) != count) {
        throw ModelErrors.notOneForEachRow(output.port(), shape, count);
      }
      ArrayData column = (ArrayData) output.decoder().decode(tensors.get(field));
      for (int row = 0; row < count; row++) {
        values[row][field] = column.get(row, output.type());
      }
    }
    return Arrays.stream(values).map(GenericInternalRow::new).toArray(InternalRow[]::new);
  }
}
