package io.sparktensor.internal.predict;

import io.sparktensor.internal.convert.Appender;
import io.sparktensor.internal.convert.SparkTypes;
import io.sparktensor.internal.convert.TensorEncoder;
import io.sparktensor.internal.device.Signature.Port;
import io.sparktensor.internal.vector.Column;
import io.sparktensor.internal.vector.ColumnMemory;
import io.sparktensor.internal.vector.ColumnTensors;
import io.sparktensor.internal.vector.GatheredTensors;
import io.sparktensor.internal.vector.NestedColumn;
import io.sparktensor.internal.vector.Rules;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorException;
import java.io.Serializable;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.jspecify.annotations.Nullable;

/** Takes one field of each row to an input's dtype and shape. A refusal names the input. */
final class ModelInput implements Serializable {
  private static final long serialVersionUID = 1L;

  final int ordinal;
  private final Port port;
  private final Shape wanted;
  private final DataType type;
  private final TensorEncoder encoder;
  final boolean isScalar;

  /** Plans for a field's type, and refuses one that no value of would do. */
  ModelInput(Port port, int ordinal, DataType type, long maxBytes) {
    this.ordinal = ordinal;
    this.port = port;
    this.wanted = port.rowShape();
    this.type = type;

    try {
      this.encoder = TensorEncoder.plan(type, port.dtype(), maxBytes);
    } catch (TensorException refusal) {
      throw ModelErrors.inInput(port, refusal);
    }
    this.isScalar = encoder.rank() == 0;
    if (isScalar && !(type instanceof NullType) && !takesScalars()) {
      throw ModelErrors.needsArray(port, type);
    }
  }

  private boolean takesScalars() {
    return !wanted.hasRank() || LongStream.of(wanted.dims()).allMatch(size -> Math.abs(size) == 1);
  }

  /**
   * Returns a row's value in the input's shape, or null for a scalar: those convert by the batch.
   */
  @Nullable Tensor convert(InternalRow row) {
    if (isScalar) {
      return null;
    }
    try {
      return fit(encoder.toTensor(row.get(ordinal, type)));
    } catch (TensorException refusal) {
      throw ModelErrors.inInput(port, refusal);
    }
  }

  /** The values that rows of one shape have for this input. */
  final class Values {
    final Column column;
    final Appender scalars;
    private final boolean isBytes;
    private final @Nullable Shape shape;

    /** Takes the shape of what {@link #convert} gives for each of the rows. */
    Values(@Nullable Shape shape, ColumnMemory memory) {
      this.shape = shape;
      this.column =
          shape == null
              ? memory.add(SparkTypes.fromSpark(type))
              : GatheredTensors.of(port.dtype(), memory).column();
      this.isBytes = column.type().isBytes();
      this.scalars = new Appender(shape == null ? type : DataTypes.NullType, column, size -> {});
    }

    /** Appends a row's value, and returns about its size. */
    long add(InternalRow row, @Nullable Tensor converted) {
      if (converted != null) {
        new GatheredTensors(column, port.dtype()).add(converted);
        return converted.byteSize();
      }
      scalars.add(row, ordinal);
      return 8L + (isBytes ? column.length(column.size() - 1) : 0);
    }

    /** Returns the tensor that the model takes, which holds until the column changes. */
    Tensor batch(int rows) {
      LongStream rowDims =
          shape == null
              ? LongStream.generate(() -> 1).limit(wanted.hasRank() ? wanted.rank() : 0)
              : LongStream.of(shape.dims());
      try {
        Tensor flat =
            shape == null
                ? new ColumnTensors(NestedColumn.of(column), port.dtype(), Rules.FUNCTIONS).flat()
                : new GatheredTensors(column, port.dtype()).flat();
        return flat.reshape(LongStream.concat(LongStream.of(rows), rowDims).toArray());
      } catch (TensorException refusal) {
        throw ModelErrors.inInput(port, refusal);
      }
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
