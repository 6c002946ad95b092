package io.sparktensor.internal.convert;

import io.sparktensor.internal.vector.Column;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** A {@link Column} as Spark reads it. */
public final class ColumnView extends ColumnVector {
  /** A larger array is not held a second time. */
  private static final int MAX_BLOCK_BYTES = 4 << 20;

  final Column column;
  private final ColumnView[] children;
  private final UnsafeArrayData block = new UnsafeArrayData();
  private byte[] blockBytes = new byte[0];

  public ColumnView(DataType type, Column column) {
    super(SparkTypes.physical(type));
    List<DataType> types = SparkTypes.children(type);
    this.column = column;
    this.children = new ColumnView[types.size()];
    Arrays.setAll(children, i -> new ColumnView(types.get(i), column.getChild(i)));
  }

  /** A view of each column, for the fields of a schema. */
  public static List<ColumnVector> of(StructType schema, List<Column> columns) {
    return IntStream.range(0, columns.size())
        .<ColumnVector>mapToObj(i -> new ColumnView(schema.fields()[i].dataType(), columns.get(i)))
        .toList();
  }

  @Override
  public boolean hasNull() {
    return column.hasNull();
  }

  @Override
  public int numNulls() {
    return column.nullCount();
  }

  @Override
  public boolean isNullAt(int index) {
    return column.isNullAt(index);
  }

  @Override
  public boolean getBoolean(int index) {
    return column.getIntegral(index) != 0;
  }

  @Override
  public byte getByte(int index) {
    return (byte) column.getIntegral(index);
  }

  @Override
  public short getShort(int index) {
    return (short) column.getIntegral(index);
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
    Objects.checkFromIndexSize(index, count, column.size());
    long start = column.address(index);
    Platform.copyMemory(null, start, array, arrayOffset, column.address(index + count) - start);
    return array;
  }

  @Override
  public @Nullable Decimal getDecimal(int index, int precision, int scale) {
    if (isNullAt(index)) {
      return null;
    }
    return precision <= Decimal.MAX_LONG_DIGITS()
        ? Decimal.createUnsafe(column.getIntegral(index), precision, scale)
        : Decimal.apply(column.getDecimal(index), precision, scale);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int index) {
    return isNullAt(index)
        ? null
        : UTF8String.fromAddress(null, column.address(index), column.length(index));
  }

  @Override
  public byte @Nullable [] getBinary(int index) {
    return isNullAt(index) ? null : column.getBytes(index);
  }

  @Override
  public @Nullable ColumnarArray getArray(int index) {
    return isNullAt(index)
        ? null
        : new ColumnarArray(children[0], column.offset(index), column.length(index));
  }

  /** Whether a type is arrays, to any depth, of primitive values. */
  public static boolean hasBlocks(DataType type) {
    return type instanceof ArrayType array
        && (hasBlocks(array.elementType())
            || SparkTypes.fromSpark(array.elementType()).isPrimitive());
  }

  /**
   * An array of a type that {@linkplain #hasBlocks has blocks}, which holds until the next call.
   * Spark copies it into a row whole, and that of {@link #getArray} element by element.
   */
  @Nullable ArrayData getBlock(int index) {
    if (isNullAt(index) || children[0].hasNullAtAnyDepth()) {
      return getArray(index);
    }
    Column elements = children[0].column;
    int from = column.offset(index);
    int to = column.offset(index + 1);
    long size = UnsafeArrays.size(elements, from, to);
    if (size > MAX_BLOCK_BYTES) {
      return getArray(index);
    } else if (size > blockBytes.length) {
      blockBytes = new byte[(int) (size + size / 2)];
    }
    UnsafeArrays.pointTo(block, elements, from, to, blockBytes);
    return block;
  }

  private boolean hasNullAtAnyDepth() {
    return hasNull() || (children.length > 0 && children[0].hasNullAtAnyDepth());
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

  /**
   * Does nothing: Spark closes vectors after every batch, but its {@link ColumnMemory} owns the
   * memory.
   */
  @Override
  public void close() {}
}
