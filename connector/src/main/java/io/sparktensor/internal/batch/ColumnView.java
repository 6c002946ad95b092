package io.sparktensor.internal.batch;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Objects;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Column} as Spark reads it. One class serves every type, so that Spark's calls on it stay
 * monomorphic.
 *
 * <p>A write of plain features must not load this class: once a JVM has a second kind of {@link
 * ColumnVector}, Spark takes twice as long to turn Parquet's arrays into rows.
 */
public final class ColumnView extends ColumnVector {
  private final Column column;
  private final ColumnView[] children;

  public ColumnView(Column column) {
    super(column.dataType());
    this.column = column;
    this.children = Arrays.stream(column.children).map(ColumnView::new).toArray(ColumnView[]::new);
  }

  public int size() {
    return column.size;
  }

  /** Values {@code [from, to)} as one array. */
  public ColumnarArray slice(int from, int to) {
    Objects.checkFromToIndex(from, to, size());
    return new ColumnarArray(this, from, to - from);
  }

  @Override
  public boolean hasNull() {
    return column.hasNull();
  }

  @Override
  public int numNulls() {
    return column.nullCount;
  }

  @Override
  public boolean isNullAt(int index) {
    return column.isNullAt(index);
  }

  @Override
  public boolean getBoolean(int index) {
    return getByte(index) != 0;
  }

  @Override
  public byte getByte(int index) {
    return column.getByte(index);
  }

  @Override
  public short getShort(int index) {
    return column.getShort(index);
  }

  @Override
  public int getInt(int index) {
    return column.getInt(index);
  }

  @Override
  public long getLong(int index) {
    return column.getLong(index);
  }

  @Override
  public float getFloat(int index) {
    return Float.intBitsToFloat(getInt(index));
  }

  @Override
  public double getDouble(int index) {
    return Double.longBitsToDouble(getLong(index));
  }

  @Override
  public int[] getInts(int index, int count) {
    return copyOut(index, count, new int[count], Platform.INT_ARRAY_OFFSET);
  }

  @Override
  public long[] getLongs(int index, int count) {
    return copyOut(index, count, new long[count], Platform.LONG_ARRAY_OFFSET);
  }

  @Override
  public float[] getFloats(int index, int count) {
    return copyOut(index, count, new float[count], Platform.FLOAT_ARRAY_OFFSET);
  }

  @Override
  public double[] getDoubles(int index, int count) {
    return copyOut(index, count, new double[count], Platform.DOUBLE_ARRAY_OFFSET);
  }

  private <T> T copyOut(int index, int count, T array, long arrayOffset) {
    Objects.checkFromIndexSize(index, count, size());
    long width = column.width;
    Platform.copyMemory(null, column.data + index * width, array, arrayOffset, count * width);
    return array;
  }

  @Override
  public @Nullable Decimal getDecimal(int index, int precision, int scale) {
    if (isNullAt(index)) {
      return null;
    }
    if (column.width > 0) {
      return Decimal.createUnsafe(getLong(index), precision, scale);
    }
    byte[] unscaled = column.getBytes(index);
    BigInteger digits = unscaled.length == 0 ? BigInteger.ZERO : new BigInteger(unscaled);
    return Decimal.apply(new BigDecimal(digits, scale), precision, scale);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int index) {
    return isNullAt(index)
        ? null
        : UTF8String.fromAddress(null, column.data + column.offset(index), column.length(index));
  }

  @Override
  public byte @Nullable [] getBinary(int index) {
    return isNullAt(index) ? null : column.getBytes(index);
  }

  @Override
  public @Nullable ColumnarArray getArray(int index) {
    return isNullAt(index)
        ? null
        : children[0].slice(column.offset(index), column.offset(index + 1));
  }

  @Override
  public @Nullable ColumnarMap getMap(int index) {
    ColumnView[] entries = children[0].children;
    return isNullAt(index)
        ? null
        : new ColumnarMap(entries[0], entries[1], column.offset(index), column.length(index));
  }

  @Override
  public ColumnView getChild(int ordinal) {
    return children[ordinal];
  }

  /** Does nothing: Spark closes vectors after every batch, but {@link Columns} owns the memory. */
  @Override
  public void close() {}
}
