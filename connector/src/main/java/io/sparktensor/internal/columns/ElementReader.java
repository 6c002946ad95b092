package io.sparktensor.internal.columns;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.sparktensor.internal.tensorproto.ByteBudget;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Tensor;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Reads the elements of one Spark type into the dtype that is nearest to how Spark stores them. A
 * cast from there to the dtype that was asked for is all the rounding that happens.
 */
final class ElementReader implements Serializable {
  private static final long serialVersionUID = 1L;

  private final DataType type;
  private final DType dtype;
  private final DType target;

  ElementReader(DataType type, DType natural, DType target) {
    this.type = type;
    this.target = target;
    if (type instanceof NullType) {
      this.dtype = target;
    } else if (type instanceof DecimalType decimal && decimal.scale() <= 0 && target.isInteger()) {
      this.dtype = target == DType.UINT64 ? target : DType.INT64;
    } else {
      this.dtype = natural;
    }
    if (target.kind() == DType.Kind.OPAQUE) {
      throw ColumnErrors.readOnlyDType(target);
    } else if (!dtype.convertsTo(target)) {
      throw ColumnErrors.noConversion(type, target);
    }
  }

  DType dtype() {
    return dtype;
  }

  Tensor read(FlatValue flat) {
    if (dtype == DType.STRING) {
      return readStrings(flat);
    }
    new ByteBudget(Integer.MAX_VALUE).chargeElements(flat.count(), dtype);
    byte[] bytes = new byte[flat.count() * dtype.byteWidth()];
    copy(flat, bytes, 0);
    return Tensor.wrap(dtype, flat.shape(), ByteBuffer.wrap(bytes));
  }

  /** Copies elements of a fixed width into an array, from an offset on. */
  void copy(FlatValue flat, byte[] out, int offset) {
    int at = offset;
    for (ArrayData run : flat.runs()) {
      if (run.numElements() == 0) {
        continue;
      }
      if (type instanceof DecimalType decimal) {
        copyDecimals(run, decimal, ByteBuffer.wrap(out).position(at).order(LITTLE_ENDIAN));
      } else if (type instanceof StructType) {
        copyComplex(
            run,
            ByteBuffer.wrap(out).position(at).order(LITTLE_ENDIAN),
            (at - offset) / dtype.byteWidth());
      } else {
        UnsafeArrays.copy(run, dtype, out, at);
      }
      at += run.numElements() * dtype.byteWidth();
    }
  }

  private void copyComplex(ArrayData run, ByteBuffer out, int firstIndex) {
    for (int i = 0; i < run.numElements(); i++) {
      InternalRow parts = run.getStruct(i, 2);
      if (parts.isNullAt(0) || parts.isNullAt(1)) {
        throw ColumnErrors.nullPart(parts.isNullAt(0) ? "real" : "imag", firstIndex + i);
      } else if (dtype == DType.COMPLEX64) {
        out.putFloat(parts.getFloat(0)).putFloat(parts.getFloat(1));
      } else {
        out.putDouble(parts.getDouble(0)).putDouble(parts.getDouble(1));
      }
    }
  }

  private void copyDecimals(ArrayData run, DecimalType decimal, ByteBuffer out) {
    for (int i = 0; i < run.numElements(); i++) {
      BigDecimal value = run.getDecimal(i, decimal.precision(), decimal.scale()).toJavaBigDecimal();
      if (dtype == DType.FLOAT64) {
        out.putDouble(toDouble(value));
      } else {
        out.putLong(toLong(value.toBigIntegerExact()));
      }
    }
  }

  private long toLong(BigInteger value) {
    boolean fits =
        dtype == DType.UINT64
            ? value.signum() >= 0 && value.bitLength() <= Long.SIZE
            : value.bitLength() < Long.SIZE;
    if (!fits) {
      throw ColumnErrors.outOfRange(value, target);
    }
    return value.longValue();
  }

  /**
   * On the way to a narrower float, an inexact double is made odd, so that the second rounding
   * gives what a single one would.
   */
  private double toDouble(BigDecimal value) {
    double nearest = value.doubleValue();
    if (target == DType.FLOAT64
        || target == DType.COMPLEX128
        || (Double.doubleToRawLongBits(nearest) & 1) == 1) {
      return nearest;
    }
    int side = value.compareTo(new BigDecimal(nearest));
    return side == 0 ? nearest : Math.nextAfter(nearest, side * Double.POSITIVE_INFINITY);
  }

  private Tensor readStrings(FlatValue flat) {
    List<UTF8String> strings = new ArrayList<>(flat.count());
    int[] offsets = new int[flat.count() + 1];
    for (ArrayData run : flat.runs()) {
      for (int i = 0; i < run.numElements(); i++) {
        UTF8String string =
            type instanceof BinaryType
                ? UTF8String.fromBytes(run.getBinary(i))
                : run.getUTF8String(i);
        flat.budget().charge(1, string.numBytes());
        offsets[strings.size() + 1] = offsets[strings.size()] + string.numBytes();
        strings.add(string);
      }
    }
    ByteBuffer data = ByteBuffer.allocate(offsets[flat.count()]);
    strings.forEach(string -> string.writeTo(data));
    return Tensor.wrapStrings(DType.STRING, flat.shape(), data.rewind(), offsets);
  }
}
