package io.sparktensor.internal.convert;

import io.sparktensor.internal.spark.TaskOwned;
import io.sparktensor.internal.tensorproto.ByteBudget;
import io.sparktensor.internal.vector.ConversionErrors;
import io.sparktensor.internal.vector.NestedColumn;
import io.sparktensor.internal.vector.NestedTensor;
import io.sparktensor.internal.vector.Rules;
import io.sparktensor.internal.vector.Type;
import io.sparktensor.internal.vector.ValueSink;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorException;
import io.sparktensor.tensor.TensorValue;
import java.io.Serializable;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Turns tensors into Catalyst values of one type, by way of a column of one row. Its results share
 * no memory with their input. Every refusal is a TensorException.
 */
public final class TensorDecoder implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The least that Spark needs for one array inside another. */
  private static final int BYTES_PER_ARRAY = 16;

  private final DataType sparkType;
  private final Type type;
  private final long maxBytes;

  /** The dtype of a vector whose bytes are those of the result, if there is one. */
  private final @Nullable DType blockDType;

  private final TaskOwned<Stage> stage;

  private TensorDecoder(DataType sparkType, long maxBytes) {
    this.sparkType = sparkType;
    this.type = SparkTypes.fromSpark(sparkType);
    this.maxBytes = maxBytes;
    DataType scalar = SparkTypes.innermost(sparkType);
    // CHAR and VARCHAR promise a length that nothing here would check.
    if (type.innermost().dtype() == null || scalar.typeName().contains("char(")) {
      throw ConversionErrors.unreadableType(Type.other(scalar.sql()));
    }
    this.blockDType =
        type.depth() == 1 && type.child(0).isPrimitive() ? type.child(0).dtype() : null;
    this.stage = new TaskOwned<>(columns -> new Stage(NestedColumn.of(columns.add(type))));
  }

  /** Plans for a type, and refuses one that holds no tensor. */
  public static TensorDecoder plan(DataType type, long maxBytes) {
    return new TensorDecoder(type, maxBytes);
  }

  /** Returns a dense tensor, a ragged one, or a list as an outer array, in the planned type. */
  public Object decode(TensorValue value) {
    if (value instanceof Tensor dense && dense.dtype() == blockDType && dense.shape().rank() == 1) {
      return UnsafeArrays.of(dense);
    } else if (value.dtype() == DType.RESOURCE && (type.depth() > 0 || value.shape().rank() > 0)) {
      throw ConversionErrors.resourceIsScalar();
    }
    return stage.use(open -> open.decode(value));
  }

  private final class Stage implements NestedTensor.Destination, ValueSink.Refusals {
    private final NestedColumn column;
    private final ValueSink sink;
    private ByteBudget nesting = new ByteBudget(maxBytes);

    Stage(NestedColumn column) {
      this.column = column;
      this.sink = new ValueSink(column.values(), Rules.FUNCTIONS, this);
    }

    Object decode(TensorValue value) {
      column.rows().truncate(0);
      nesting = new ByteBudget(maxBytes);
      NestedTensor.add(value, this, maxBytes);
      return depth() == 0
          ? UnsafeArrays.of(column.values(), 0, 1).get(0, sparkType)
          : UnsafeArrays.of(column.level(1), 0, column.level(1).size());
    }

    @Override
    public int depth() {
      return column.depth();
    }

    @Override
    public void checkDType(DType dtype) {
      sink.check(dtype);
    }

    @Override
    public void addList(int level, int length) {
      column.level(level).addList(length);
    }

    @Override
    public void addValues(Tensor values, int from, int to) {
      sink.add(values, from, to);
    }

    @Override
    public void expectLists(double count, double empty) {
      nesting.chargeOverhead((long) count, BYTES_PER_ARRAY);
    }

    @Override
    public TensorException wrongDepth(int found) {
      return ConversionErrors.rankDiffers(found, type, depth());
    }

    @Override
    public TensorException noArrayForList() {
      return ConversionErrors.listNeedsArray(type);
    }
  }
}
