package io.sparktensor.internal.columns;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Tensor;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;

/** A decimal's unscaled value lies in the slot up to 18 digits, and is pointed at beyond. */
final class DecimalElements extends IndirectElements {
  private static final long serialVersionUID = 1L;

  private final DecimalType decimal;

  DecimalElements(DecimalType decimal) {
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
