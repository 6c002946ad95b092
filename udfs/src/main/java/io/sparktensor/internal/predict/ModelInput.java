package io.sparktensor.internal.predict;

import io.sparktensor.internal.convert.TensorEncoder;
import io.sparktensor.internal.device.ElementVector;
import io.sparktensor.internal.device.Signature.Port;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorException;
import java.io.Serializable;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.jspecify.annotations.Nullable;

/** Takes one field of each row to an input's dtype and shape. A refusal names the input. */
final class ModelInput implements Serializable {
  private static final long serialVersionUID = 1L;

  /**
   * The scalars that most columns are. They are gathered as they are and cast by the batch, since a
   * tensor for each would cost more than a small model does.
   */
  private static final Map<DataType, DType> PLAIN =
      Map.of(
          DataTypes.IntegerType, DType.INT32,
          DataTypes.LongType, DType.INT64,
          DataTypes.FloatType, DType.FLOAT32,
          DataTypes.DoubleType, DType.FLOAT64,
          DataTypes.StringType, DType.STRING);

  final int ordinal;
  private final Port port;
  private final Shape wanted;
  private final DataType type;
  private final TensorEncoder encoder;
  private final @Nullable DType plain;

  /** Plans for a field's type, and refuses one that no value of would do. */
  ModelInput(Port port, int ordinal, DataType type, long maxBytes) {
    this.ordinal = ordinal;
    this.port = port;
    this.wanted = port.rowShape();
    this.type = type;
    this.plain = PLAIN.get(type);
    try {
      this.encoder = TensorEncoder.plan(type, port.dtype(), maxBytes);
    } catch (TensorException refusal) {
      throw ModelErrors.inInput(port, refusal);
    }
    if (encoder.rank() == 0 && !(type instanceof NullType) && !takesScalars()) {
      throw ModelErrors.needsArray(port, type);
    }
  }

  private boolean takesScalars() {
    return !wanted.hasRank() || LongStream.of(wanted.dims()).allMatch(size -> Math.abs(size) == 1);
  }

  /** Returns the dtype in which the values are gathered. */
  DType gatheredAs() {
    return plain == null ? port.dtype() : plain;
  }

  /**
   * Returns a row's value in the input's shape, or null for a plain scalar, which needs nothing.
   */
  @Nullable Tensor convert(InternalRow row) {
    if (plain != null) {
      return null;
    }
    try {
      return fit(encoder.toTensor(row.get(ordinal, type)));
    } catch (TensorException refusal) {
      throw ModelErrors.inInput(port, refusal);
    }
  }

  /** Appends a row's plain scalar, and returns its size. */
  int addPlain(InternalRow row, ElementVector out) {
    DType dtype = gatheredAs();
    switch (dtype) {
      case INT32 -> out.addInt(row.getInt(ordinal));
      case INT64 -> out.addLong(row.getLong(ordinal));
      case FLOAT32 -> out.addInt(Float.floatToRawIntBits(row.getFloat(ordinal)));
      case FLOAT64 -> out.addLong(Double.doubleToRawLongBits(row.getDouble(ordinal)));
      default -> {
        byte[] bytes = row.getUTF8String(ordinal).getBytes();
        out.addString(bytes);
        return bytes.length;
      }
    }
    return dtype.byteWidth();
  }

  /**
   * Returns what was gathered as the tensor that the model takes.
   *
   * @param converted the shape of what {@link #convert} gave for each of the rows
   */
  Tensor batch(Tensor elements, int rows, @Nullable Shape converted) {
    LongStream rowDims =
        converted == null
            ? LongStream.generate(() -> 1).limit(wanted.hasRank() ? wanted.rank() : 0)
            : LongStream.of(converted.dims());
    try {
      return elements
          .cast(port.dtype())
          .reshape(LongStream.concat(LongStream.of(rows), rowDims).toArray());
    } catch (TensorException refusal) {
      throw ModelErrors.inInput(port, refusal);
    }
  }

  /** A value of the input's own rank is not reshaped: that would scramble a transposed image. */
  private Tensor fit(Tensor value) {
    Shape shape = value.shape();
    if (shape.isCompatibleWith(wanted)) {
      return value;
    } else if (shape.rank() == wanted.rank() && value.size() > 0) {
      throw ModelErrors.wrongShape(shape);
    }
    try {
      return value.reshape(
          shape.rank() == 0
              ? Shape.of(LongStream.of(wanted.dims()).map(Math::abs).toArray())
              : wanted);
    } catch (TensorException sizesDiffer) {
      throw ModelErrors.wrongShape(shape);
    }
  }
}
