package io.sparktensor.internal.columns;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Tensor;
import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;

/** Writes a tensor's elements as an innermost array of one Spark type, exactly or not at all. */
abstract class ElementWriter implements Serializable {
  private static final long serialVersionUID = 1L;

  final DataType type;
  private final DType dtype;

  ElementWriter(DataType type, DType dtype) {
    this.type = type;
    this.dtype = dtype;
  }

  static ElementWriter of(DataType type) {
    DType dtype = SparkTypes.defaultDType(type);
    // CHAR and VARCHAR promise a length that nothing here would check.
    if (dtype == null || type.typeName().contains("char(")) {
      throw ColumnErrors.unreadableType(type);
    } else if (type instanceof DecimalType decimal) {
      return new DecimalElements(decimal);
    } else if (dtype == DType.STRING) {
      return new StringElements(type);
    }
    return type instanceof StructType
        ? new ComplexElements(type, dtype)
        : new PrimitiveElements(type, dtype);
  }

  /** Returns a dtype that this type is sure to hold. */
  final DType dtype() {
    return dtype;
  }

  /** Refuses a dtype whose elements never go to this type. */
  final void check(DType source) {
    if (!accepts(source)) {
      throw ColumnErrors.typeDoesNotHold(type, source);
    }
  }

  /**
   * A float goes only to a type that holds all of its dtype; an integer, wherever its value fits.
   */
  boolean accepts(DType source) {
    boolean narrows =
        (source == DType.FLOAT64 || source == DType.COMPLEX128)
            && (dtype == DType.FLOAT32 || dtype == DType.COMPLEX64);
    return SparkTypes.isTime(type) ? source == dtype : source.convertsTo(dtype) && !narrows;
  }

  /**
   * Returns the elements in the form that {@link #write} takes, and refuses any that would change.
   */
  Tensor prepare(Tensor values) {
    if (values.dtype() == dtype) {
      return values;
    }
    if (values.dtype().isInteger()) {
      for (int i = 0; i < values.size(); i++) {
        if (!holds(values.getLong(i), values.dtype() == DType.UINT64)) {
          throw ColumnErrors.valueDoesNotFit(integerAt(values, i), type, values.dtype());
        }
      }
    }
    return values.cast(dtype);
  }

  private boolean holds(long value, boolean unsigned) {
    if (dtype.isInteger()) {
      long signAndExcess = value >> (8 * dtype.byteWidth() - 1);
      return signAndExcess == 0 || (signAndExcess == -1 && !unsigned);
    }
    long magnitude = unsigned ? value : Math.abs(value);
    int digits =
        Long.SIZE - Long.numberOfLeadingZeros(magnitude) - Long.numberOfTrailingZeros(magnitude);
    return digits <= (dtype == DType.FLOAT32 || dtype == DType.COMPLEX64 ? 24 : 53);
  }

  static BigDecimal integerAt(Tensor values, int index) {
    long value = values.getLong(index);
    return values.dtype() == DType.UINT64 && value < 0
        ? new BigDecimal(Long.toUnsignedString(value))
        : BigDecimal.valueOf(value);
  }

  abstract long size(Tensor values, int from, int count);

  /** Writes the array at a position in zeroed memory, and returns where it ends. */
  abstract int write(Tensor values, int from, int count, ByteBuffer out, int array);
}
