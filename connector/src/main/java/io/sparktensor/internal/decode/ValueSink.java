package io.sparktensor.internal.decode;

import io.sparktensor.internal.batch.Column;
import io.sparktensor.internal.columns.SparkTypes;
import io.sparktensor.internal.layout.Scalar;
import io.sparktensor.internal.protobuf.LittleEndian;
import io.sparktensor.internal.record.example.Feature;
import io.sparktensor.internal.record.example.Kind;
import io.sparktensor.internal.record.example.MalformedRecordException;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Tensor;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Objects;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.jspecify.annotations.Nullable;

/** Appends values to a leaf's column, and refuses any that its type cannot hold exactly. */
final class ValueSink {
  private static final double TWO_TO_THE_63 = 0x1p63;

  private final String key;
  private final Column column;
  private final DataType type;
  private final Scalar scalar;
  private final long[] scratch;

  /** The dtype whose bytes are the column's own, if there is one. */
  private final @Nullable DType sameBytes;

  /** The decimal or integer type that the file says the values had, if it does. */
  private @Nullable DataType written;

  ValueSink(String key, Column column, long[] scratch) {
    this.key = key;
    this.column = column;
    this.type = column.dataType();
    this.scalar = Scalar.of(type);
    this.scratch = scratch;
    this.sameBytes = scalar.isPrimitive() ? SparkTypes.defaultDType(type) : null;
  }

  /** Says which type the values had before they were written. */
  void wereWrittenAs(DataType origin) {
    written = origin instanceof DecimalType || Scalar.of(origin).isIntegral() ? origin : null;
  }

  void addNull() {
    column.addNull();
  }

  /** Appends all of a feature's values. An empty list suits any type. */
  void add(Feature feature) {
    Kind kind = feature.kind();
    if (kind == Kind.INT64) {
      addIntegers(feature);
    } else if (kind == Kind.FLOAT) {
      for (int run = 0; run < feature.runCount(); run++) {
        addFloats(feature.bytes(), feature.runStart(run), feature.runLength(run) / Float.BYTES);
      }
    } else {
      for (int run = 0; run < feature.runCount(); run++) {
        addBytes(feature.bytes(), feature.runStart(run), feature.runLength(run));
      }
    }
  }

  private void addIntegers(Feature feature) {
    for (int pending = feature.count(); pending > 0; ) {
      int count = feature.nextLongs(scratch);
      if (count > 1 && allFit(count)) {
        column.addIntegrals(scratch, count);
      } else {
        for (int i = 0; i < count; i++) {
          addLong(scratch[i]);
        }
      }
      pending -= count;
    }
  }

  private boolean allFit(int count) {
    for (int i = 0; i < count; i++) {
      if (!scalar.holds(scratch[i])) {
        return false;
      }
    }
    return true;
  }

  private void addFloats(byte[] bytes, int start, int count) {
    if (scalar != Scalar.FLOAT) {
      for (int i = 0; i < count; i++) {
        addReal(
            Float.intBitsToFloat(LittleEndian.getInt(bytes, start + i * Float.BYTES)),
            DType.FLOAT32);
      }
    } else if (count == 1) {
      column.addIntegral(LittleEndian.getInt(bytes, start));
    } else {
      column.addBlock(bytes, start, count);
    }
  }

  /** Appends a tensor's elements {@code [from, to)}. */
  void add(Tensor tensor, int from, int to) {
    DType dtype = tensor.dtype();
    if (dtype == sameBytes && to - from > 1) {
      column.addBlock(
          tensor.buffer().slice(tensor.byteOffset(from), (to - from) * dtype.byteWidth()));
      return;
    }
    for (int i = from; i < to; i++) {
      switch (dtype.kind()) {
        case BOOL, SIGNED -> addLong(tensor.getLong(i));
        case UNSIGNED -> addUnsigned(tensor.getLong(i));
        case FLOAT -> addReal(tensor.getDouble(i), dtype);
        case COMPLEX -> addComplex(tensor.getDouble(i), tensor.getImaginary(i));
        case STRING -> {
          byte[] bytes = tensor.getBytes(i);
          addBytes(bytes, 0, bytes.length);
        }
        case OPAQUE -> throw DecodeErrors.wrongKind(key, type, dtype + " values");
      }
    }
  }

  private void addLong(long value) {
    if (scalar.holds(value)) {
      column.addIntegral(value);
    } else if (type instanceof DecimalType decimal) {
      addDecimal(BigDecimal.valueOf(value), decimal);
    } else if (scalar == Scalar.FLOAT && isExactly(value, (float) value)) {
      column.addFloat((float) value);
    } else if (scalar == Scalar.DOUBLE && isExactly(value, (double) value)) {
      column.addDouble((double) value);
    } else {
      throw refuse(value, Kind.INT64);
    }
  }

  private void addUnsigned(long bits) {
    if (bits >= 0) {
      addLong(bits);
      return;
    }
    BigDecimal value = new BigDecimal(Long.toUnsignedString(bits));
    if (type instanceof DecimalType decimal) {
      addDecimal(value, decimal);
    } else if (new BigDecimal(value.doubleValue()).compareTo(value) == 0) {
      addReal(value.doubleValue(), DType.FLOAT64);
    } else {
      throw refuse(value, Kind.INT64);
    }
  }

  private void addReal(double value, DType dtype) {
    if (scalar == Scalar.DOUBLE) {
      column.addDouble(value);
    } else if (scalar == Scalar.FLOAT && isFloat(value)) {
      column.addFloat((float) value);
    } else if (type instanceof DecimalType decimal && Double.isFinite(value)) {
      addDecimal(Rounding.undo(value, dtype, Objects.requireNonNullElse(written, type)), decimal);
    } else if (isExactly((long) value, value) && scalar.holds((long) value)) {
      column.addIntegral((long) value);
    } else if (scalar.isIntegral()
        && type.equals(written)
        && Double.isFinite(value)
        && Rounding.undo(value, dtype, type).compareTo(BigDecimal.valueOf(scalar.max())) == 0) {
      column.addIntegral(scalar.max());
    } else {
      throw refuse(dtype == DType.FLOAT64 ? (Object) value : (Object) (float) value, Kind.FLOAT);
    }
  }

  private static boolean isExactly(long integer, double real) {
    // A cast to long saturates, and one to double rounds.
    return real < TWO_TO_THE_63 && (long) real == integer && (double) integer == real;
  }

  private static boolean isFloat(double value) {
    return (float) value == value || Double.isNaN(value);
  }

  private void addDecimal(BigDecimal value, DecimalType decimal) {
    BigDecimal scaled = value.setScale(decimal.scale(), RoundingMode.HALF_UP);
    if (scaled.precision() > decimal.precision()) {
      throw DecodeErrors.doesNotFit(key, type, value);
    }
    column.addDecimal(scaled);
  }

  private void addComplex(double real, double imaginary) {
    if (scalar != Scalar.COMPLEX) {
      throw DecodeErrors.wrongKind(key, type, "complex numbers");
    }
    column.addStruct();
    addPart(column.getChild(0), real);
    addPart(column.getChild(1), imaginary);
  }

  private void addPart(Column part, double value) {
    if (part.dataType() instanceof DoubleType) {
      part.addDouble(value);
    } else if (isFloat(value)) {
      part.addFloat((float) value);
    } else {
      throw DecodeErrors.doesNotFit(key, type, value);
    }
  }

  private void addBytes(byte[] bytes, int start, int length) {
    if (scalar.kind() != Kind.BYTES) {
      throw DecodeErrors.wrongKind(key, type, Kind.BYTES.plural());
    }
    column.addBytes(bytes, start, length);
  }

  private MalformedRecordException refuse(Object number, Kind kind) {
    boolean numeric = scalar.kind() == Kind.INT64 || scalar.kind() == Kind.FLOAT;
    return numeric
        ? DecodeErrors.doesNotFit(key, type, number)
        : DecodeErrors.wrongKind(key, type, kind.plural());
  }
}
