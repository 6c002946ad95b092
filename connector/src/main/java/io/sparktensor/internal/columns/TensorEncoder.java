package io.sparktensor.internal.columns;

import io.sparktensor.internal.tensorproto.ByteBudget;
import io.sparktensor.internal.tensorproto.TensorWriter;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.RaggedTensorValue;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.io.Serializable;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.jspecify.annotations.Nullable;

/**
 * Turns Catalyst values of one type into tensors. It is planned once, holds no state, and its
 * results share no memory with their input. Every refusal is a TensorException.
 */
public final class TensorEncoder implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ElementReader elements;
  private final DType dtype;
  private final int arrayDepth;
  private final int mlRank;
  private final long maxBytes;

  private TensorEncoder(DataType type, @Nullable DType wanted, long maxBytes) {
    DataType innermost = SparkTypes.innermost(type);
    this.arrayDepth = SparkTypes.depth(type);
    this.mlRank = SparkTypes.mlRank(innermost);
    DataType scalar = mlRank > 0 ? DataTypes.DoubleType : innermost;
    DType natural = scalar instanceof NullType ? DType.FLOAT32 : SparkTypes.defaultDType(scalar);
    if (natural == null) {
      throw ColumnErrors.unsupportedType(type);
    }
    this.dtype = wanted == null ? natural : wanted;
    this.elements = new ElementReader(scalar, natural, dtype);
    this.maxBytes = maxBytes;
    if (rank() > Shape.MAX_RANK) {
      throw ColumnErrors.typeTooDeep(rank());
    }
  }

  /**
   * Plans for a type, and refuses one that no value of could be converted.
   *
   * @param dtype null for the type's own
   */
  public static TensorEncoder plan(DataType type, @Nullable DType dtype, long maxBytes) {
    return new TensorEncoder(type, dtype, maxBytes);
  }

  /** Returns the dtype of every result. */
  public DType dtype() {
    return dtype;
  }

  /** Returns the rank of every result. */
  public int rank() {
    return arrayDepth + mlRank;
  }

  /** Refuses, while planning, what {@link #toRagged} could do for no value. */
  public void checkRagged(int raggedRank, DType splitsDType) {
    if (rank() < 2) {
      throw ColumnErrors.tooShallowForRagged(rank());
    } else if (raggedRank < 1 || raggedRank >= rank()) {
      throw ColumnErrors.badRaggedRank(raggedRank, rank());
    } else if (splitsDType != DType.INT32 && splitsDType != DType.INT64) {
      throw ColumnErrors.badSplitsDType(splitsDType);
    }
  }

  /** Returns a value, whose rows must be of equal length, as a dense tensor. */
  public Tensor toTensor(Object value) {
    return flatValues(flatten(value, 0));
  }

  /** Returns a value as a ragged tensor; see {@link #checkRagged}. */
  public RaggedTensorValue toRagged(Object value, int raggedRank, DType splitsDType) {
    FlatValue flat = flatten(value, raggedRank);
    return RaggedTensorValue.ofNested(flatValues(flat), flat.nestedRowSplits(splitsDType));
  }

  /**
   * Returns the bytes that {@code tf.io.serialize_tensor} gives for {@link #toTensor}. Elements
   * that need no conversion are copied once, straight into the result.
   */
  public byte[] serialize(Object value) {
    if (elements.dtype() != dtype || !dtype.isFixedWidth()) {
      return TensorWriter.write(toTensor(value), false, maxBytes);
    }
    FlatValue flat = flatten(value, 0);
    byte[] message = TensorWriter.writeWithRoom(dtype, flat.shape());
    elements.copy(flat, message, message.length - flat.count() * dtype.byteWidth());
    return message;
  }

  private FlatValue flatten(Object value, int raggedRank) {
    return new FlatValue(arrayDepth, mlRank, raggedRank, dtype, new ByteBudget(maxBytes))
        .add(value);
  }

  private Tensor flatValues(FlatValue flat) {
    return elements.read(flat).cast(dtype);
  }
}
