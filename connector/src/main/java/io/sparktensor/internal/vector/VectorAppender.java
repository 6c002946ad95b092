package io.sparktensor.internal.vector;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * The way from someone else's Arrow vector into a column. It holds while the vector is unchanged.
 */
public final class VectorAppender implements ValueSink.Refusals {
  private final FieldVector vector;
  private final Column column;
  private final List<VectorAppender> children = new ArrayList<>();
  private final ValueSink sink;

  /** The vector's values, if it has a dtype. */
  private final @Nullable Tensor values;

  /** The column has the vector's {@linkplain #typeOf type}. */
  public VectorAppender(FieldVector given, Column column) {
    this.vector = storage(given);
    this.column = column;
    this.sink = new ValueSink(column, Rules.SOURCE, this);
    for (FieldVector child : vector.getChildrenFromFields()) {
      children.add(new VectorAppender(child, column.getChild(children.size())));
    }
    DType dtype = ArrowTypes.dtype(vector.getField());
    this.values =
        dtype == null
            ? null
            : new VectorReader(given.getName(), null)
                .values(vector, dtype, 0, Shape.of(vector.getValueCount()));
  }

  private static FieldVector storage(FieldVector vector) {
    return vector instanceof ExtensionTypeVector<?> extension
        ? extension.getUnderlyingVector()
        : vector;
  }

  /** The smallest type that holds all values of a vector. */
  public static Type typeOf(FieldVector given) {
    FieldVector vector = storage(given);
    Field field = vector.getField();
    List<Type> children =
        vector.getChildrenFromFields().stream().map(VectorAppender::typeOf).toList();
    ArrowType arrow = field.getType();
    DType dtype = ArrowTypes.dtype(field);
    if (field.getDictionary() != null) {
      return Type.other("a dictionary's indices");
    } else if (vector instanceof MapVector) {
      return Type.map(children.get(0).child(0), children.get(0).child(1));
    } else if (vector instanceof ListVector
        || vector instanceof LargeListVector
        || vector instanceof FixedSizeListVector) {
      return children.get(0).nest(1);
    } else if (vector instanceof StructVector) {
      return Type.struct(field.getChildren().stream().map(Field::getName).toList(), children);
    } else if (arrow instanceof ArrowType.Decimal decimal
        && decimal.getPrecision() <= Type.MAX_PRECISION
        && decimal.getScale() >= 0
        && decimal.getScale() <= decimal.getPrecision()) {
      return Type.decimal(decimal.getPrecision(), decimal.getScale());
    } else if (arrow instanceof ArrowType.LargeUtf8) {
      return Type.STRING;
    } else if (arrow instanceof ArrowType.Timestamp time
        && time.getUnit() == TimeUnit.MICROSECOND) {
      return Type.of(time.getTimezone() == null ? TypeId.TIMESTAMP_NTZ : TypeId.TIMESTAMP);
    }
    return Type.PLAIN.stream()
        .filter(type -> type.id().arrowType.equals(arrow))
        .findAny()
        .orElseGet(() -> dtype == null ? Type.other(arrow.toString()) : Type.holding(dtype));
  }

  /** Appends the entries {@code [from, to)}. */
  public void add(long from, long to) {
    if (from < 0 || from > to || to > vector.getValueCount()) {
      throw ArrowErrors.outOfBounds(vector.getName());
    }
    for (int index = (int) from, end; index < to; index = end) {
      end = index + 1;
      if (vector.isNull(index)) {
        column.addNullThroughout();
      } else if (values == null) {
        addNested(index);
      } else {
        while (end < to && !vector.isNull(end)) {
          end++;
        }
        sink.add(values, index, end);
      }
    }
  }

  private void addNested(int index) {
    if (column.type().is(TypeId.DECIMAL)) {
      sink.addDecimal((BigDecimal) vector.getObject(index), DType.FLOAT64);
    } else if (column.type().is(TypeId.STRUCT)) {
      children.forEach(field -> field.add(index, index + 1L));
      column.addStruct();
    } else {
      children.get(0).add(start(index), start(index + 1L));
      column.addList((int) (start(index + 1L) - start(index)));
    }
  }

  private long start(long index) {
    if (vector instanceof FixedSizeListVector fixed) {
      return index * fixed.getListSize();
    }
    ArrowBuf offsets = vector.getOffsetBuffer();
    return vector instanceof LargeListVector
        ? offsets.getLong(8 * index)
        : offsets.getInt(4 * index);
  }

  @Override
  public TensorException doesNotFit(Type type, Object value, DType found) {
    return ArrowErrors.beyondItsType(vector.getName(), value, type);
  }
}
