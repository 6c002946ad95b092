package io.sparktensor.internal.encode;

import io.sparktensor.internal.batch.Column;
import io.sparktensor.internal.columns.UnsafeArrays;
import io.sparktensor.internal.layout.Decimals;
import io.sparktensor.internal.layout.Leaf;
import io.sparktensor.internal.layout.Scalar;
import io.sparktensor.tensor.DType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.FloatType;
import org.jspecify.annotations.Nullable;

/** Copies a leaf's values into their column, as the type that their form needs. */
final class ValueStager extends Stager {
  private final String key;
  private final Scalar scalar;
  private final DataType type;
  private final Column column;
  private final boolean converts;
  private final boolean copiesBlocks;
  private final boolean mustSurviveFloat64;

  ValueStager(Leaf leaf, Column column, @Nullable Runnable onNull) {
    super(onNull);
    this.key = leaf.key();
    this.scalar = leaf.path().scalar();
    this.type = leaf.path().element();
    this.column = column;
    this.converts = !stagedType(leaf).equals(type);
    this.copiesBlocks = !converts && scalar.isPrimitive();
    this.mustSurviveFloat64 =
        type instanceof DecimalType decimal
            && decimal.precision() > Decimals.SAFE_DIGITS
            && leaf.form().isTensor()
            && leaf.options().dtype() == null
            && leaf.dtype() == DType.FLOAT64;
  }

  /** A tensor is made from the values as they are; a feature needs them as int64 or float32. */
  static DataType stagedType(Leaf leaf) {
    if (leaf.isRounded()) {
      return DataTypes.FloatType;
    }
    boolean asInt64 = !leaf.form().isTensor() && leaf.path().scalar() == Scalar.WHOLE_DECIMAL;
    return asInt64 ? DataTypes.LongType : leaf.path().element();
  }

  @Override
  void addValue(SpecializedGetters from, int index) {
    switch (scalar) {
      case BOOLEAN -> column.addIntegral(from.getBoolean(index) ? 1 : 0);
      case BYTE -> column.addIntegral(from.getByte(index));
      case SHORT -> column.addIntegral(from.getShort(index));
      case INT -> column.addIntegral(from.getInt(index));
      case LONG -> column.addIntegral(from.getLong(index));
      case FLOAT -> column.addFloat(from.getFloat(index));
      case DOUBLE -> addDouble(from.getDouble(index));
      case STRING -> column.addBytes(from.getUTF8String(index));
      case BINARY -> addBinary(from, index);
      case DECIMAL, WHOLE_DECIMAL -> addDecimal(from, index, (DecimalType) type);
      case COMPLEX -> addComplex(from.getStruct(index, 2));
      case VOID -> column.addNull();
    }
  }

  @Override
  void addZero() {
    column.addZero();
  }

  @Override
  void addAll(ArrayData array, int count) {
    if (copiesBlocks
        && array instanceof UnsafeArrayData unsafe
        && UnsafeArrays.firstNull(unsafe) < 0) {
      long header = UnsafeArrayData.calculateHeaderPortionInBytes(unsafe.numElements());
      column.addBlock(unsafe.getBaseObject(), unsafe.getBaseOffset() + header, count);
    } else {
      super.addAll(array, count);
    }
  }

  private void addDouble(double value) {
    if (!converts) {
      column.addDouble(value);
    } else if (Float.isInfinite((float) value) && !Double.isInfinite(value)) {
      throw EncodeErrors.overflowsFloat(key, value);
    } else {
      column.addFloat((float) value);
    }
  }

  /** Unsafe rows hold binary as they hold strings, and give a string without copying it. */
  private void addBinary(SpecializedGetters from, int index) {
    if (from instanceof UnsafeRow || from instanceof UnsafeArrayData) {
      column.addBytes(from.getUTF8String(index));
    } else {
      column.addBytes(from.getBinary(index));
    }
  }

  private void addDecimal(SpecializedGetters from, int index, DecimalType decimal) {
    BigDecimal value =
        from.getDecimal(index, decimal.precision(), decimal.scale())
            .toJavaBigDecimal()
            .setScale(decimal.scale(), RoundingMode.HALF_UP);
    if (!converts) {
      if (mustSurviveFloat64
          && Decimals.fromDouble(value.doubleValue(), decimal.scale()).compareTo(value) != 0) {
        throw EncodeErrors.losesDigits(key, value);
      }
      column.addDecimal(value);
    } else if (scalar == Scalar.DECIMAL) {
      column.addFloat(value.floatValue());
    } else if (value.unscaledValue().bitLength() < Long.SIZE) {
      column.addIntegral(value.longValue());
    } else {
      throw EncodeErrors.overflowsInt64(key, value);
    }
  }

  private void addComplex(InternalRow parts) {
    column.addStruct();
    for (int i = 0; i < 2; i++) {
      Column part = column.getChild(i);
      if (parts.isNullAt(i)) {
        throw EncodeErrors.nullPart(key);
      } else if (part.dataType() instanceof FloatType) {
        part.addFloat(parts.getFloat(i));
      } else {
        part.addDouble(parts.getDouble(i));
      }
    }
  }
}
