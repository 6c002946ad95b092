package io.sparktensor.internal.columns;

import com.google.protobuf.UnsafeByteOperations;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Tensor;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/** Writes a tensor's elements as an innermost array of one Spark type, exactly or not at all. */
abstract class ElementWriter implements Serializable {
  private static final long serialVersionUID = 1L;

  final DataType type;
  private final DType dtype;

  private ElementWriter(DataType type, DType dtype) {
    this.type = type;
    this.dtype = dtype;
  }

  static ElementWriter of(DataType type) {
    DType dtype = SparkTypes.defaultDType(type);
    // CHAR and VARCHAR promise a length that nothing here would check.
    if (dtype == null || type.typeName().contains("char(")) {
      throw ColumnErrors.unreadableType(type);
    } else if (type instanceof DecimalType decimal) {
      return new Decimals(decimal);
    } else if (dtype == DType.STRING) {
      return new Strings(type);
    }
    return type instanceof StructType ? new Complex(type, dtype) : new Primitives(type, dtype);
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
    boolean isTime = type instanceof DateType || SparkTypes.isTimestamp(type);
    return isTime ? source == dtype : source.convertsTo(dtype) && !narrows;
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

  private static BigDecimal integerAt(Tensor values, int index) {
    long value = values.getLong(index);
    return values.dtype() == DType.UINT64 && value < 0
        ? new BigDecimal(Long.toUnsignedString(value))
        : BigDecimal.valueOf(value);
  }

  abstract long size(Tensor values, int from, int count);

  /** Writes the array at a position in zeroed memory, and returns where it ends. */
  abstract int write(Tensor values, int from, int count, ByteBuffer out, int array);

  /** Types that Spark stores as a tensor does, so that a row is one block copy. */
  private static final class Primitives extends ElementWriter {
    private static final long serialVersionUID = 1L;

    Primitives(DataType type, DType dtype) {
      super(type, dtype);
    }

    @Override
    long size(Tensor values, int from, int count) {
      return UnsafeArrays.fixedSize(count, dtype().byteWidth());
    }

    @Override
    int write(Tensor values, int from, int count, ByteBuffer out, int array) {
      int width = dtype().byteWidth();
      out.put(UnsafeArrays.start(out, array, count), values.buffer(), from * width, count * width);
      return array + (int) size(values, from, count);
    }
  }

  /** Types whose slots point at values further on. */
  private abstract static class Indirect extends ElementWriter {
    private static final long serialVersionUID = 1L;

    Indirect(DataType type, DType dtype) {
      super(type, dtype);
    }

    /** Returns the room that a value needs, before padding. */
    abstract int room(Tensor values, int index);

    /** Writes a value, and returns its length. */
    abstract int put(Tensor values, int index, ByteBuffer out, int position);

    @Override
    long size(Tensor values, int from, int count) {
      long size = UnsafeArrays.fixedSize(count, Long.BYTES);
      for (int i = from; i < from + count; i++) {
        size += UnsafeArrays.padded(room(values, i));
      }
      return size;
    }

    @Override
    int write(Tensor values, int from, int count, ByteBuffer out, int array) {
      int slots = UnsafeArrays.start(out, array, count);
      int next = slots + count * Long.BYTES;
      for (int i = 0; i < count; i++) {
        int length = put(values, from + i, out, next);
        UnsafeArrays.point(out, array, slots + i * Long.BYTES, next, length);
        next += (int) UnsafeArrays.padded(length);
      }
      return next;
    }
  }

  /** Each number is an UnsafeRow: a word of null bits, and one for each part. */
  private static final class Complex extends Indirect {
    private static final long serialVersionUID = 1L;
    private static final int ROW_BYTES = 3 * Long.BYTES;

    Complex(DataType type, DType dtype) {
      super(type, dtype);
    }

    @Override
    int room(Tensor values, int index) {
      return ROW_BYTES;
    }

    @Override
    int put(Tensor values, int index, ByteBuffer out, int position) {
      int partWidth = dtype().byteWidth() / 2;
      ByteBuffer parts = values.buffer();
      out.put(position + Long.BYTES, parts, values.byteOffset(index), partWidth);
      out.put(position + 2 * Long.BYTES, parts, values.byteOffset(index) + partWidth, partWidth);
      return ROW_BYTES;
    }
  }

  private static final class Strings extends Indirect {
    private static final long serialVersionUID = 1L;

    Strings(DataType type) {
      super(type, DType.STRING);
    }

    @Override
    boolean accepts(DType source) {
      return source == DType.STRING || (source == DType.RESOURCE && type instanceof BinaryType);
    }

    @Override
    Tensor prepare(Tensor values) {
      return values;
    }

    @Override
    int room(Tensor values, int index) {
      return values.byteOffset(index + 1) - values.byteOffset(index);
    }

    @Override
    int put(Tensor values, int index, ByteBuffer out, int position) {
      int length = room(values, index);
      out.put(position, values.buffer(), values.byteOffset(index), length);
      if (type instanceof StringType
          && !UnsafeByteOperations.unsafeWrap(out.slice(position, length)).isValidUtf8()) {
        throw ColumnErrors.notUtf8(index);
      }
      return length;
    }
  }

  /** The unscaled value lies in the slot up to 18 digits, and is pointed at beyond. */
  private static final class Decimals extends Indirect {
    private static final long serialVersionUID = 1L;

    private final DecimalType decimal;

    Decimals(DecimalType decimal) {
      super(decimal, DType.INT64);
      this.decimal = decimal;
    }

    @Override
    boolean accepts(DType source) {
      return source.isInteger();
    }

    @Override
    Tensor prepare(Tensor values) {
      return values;
    }

    private boolean fitsSlot() {
      return decimal.precision() <= Decimal.MAX_LONG_DIGITS();
    }

    private BigInteger unscaled(Tensor values, int index) {
      BigDecimal value = integerAt(values, index);
      BigDecimal scaled = value.setScale(decimal.scale(), RoundingMode.DOWN);
      if (scaled.precision() > decimal.precision() || scaled.compareTo(value) != 0) {
        throw ColumnErrors.valueDoesNotFit(value, type, values.dtype());
      }
      return scaled.unscaledValue();
    }

    @Override
    int room(Tensor values, int index) {
      return fitsSlot() ? 0 : unscaled(values, index).bitLength() / 8 + 1;
    }

    @Override
    int put(Tensor values, int index, ByteBuffer out, int position) {
      byte[] bytes = unscaled(values, index).toByteArray();
      out.put(position, bytes);
      return bytes.length;
    }

    @Override
    int write(Tensor values, int from, int count, ByteBuffer out, int array) {
      if (!fitsSlot()) {
        return super.write(values, from, count, out, array);
      }
      int slots = UnsafeArrays.start(out, array, count);
      for (int i = 0; i < count; i++) {
        out.putLong(slots + i * Long.BYTES, unscaled(values, from + i).longValue());
      }
      return slots + count * Long.BYTES;
    }
  }
}
