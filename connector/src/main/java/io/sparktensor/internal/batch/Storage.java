package io.sparktensor.internal.batch;

import io.sparktensor.internal.tfrecord.LittleEndian;
import io.sparktensor.tensor.TensorException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Objects;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The buffers of one Arrow vector, by address. Going through the vector's own accessors costs
 * several times the copy itself.
 *
 * <p>It is a {@link ColumnVector} so that Spark reads the same addresses. Reads are not checked, as
 * in Spark's own off-heap vectors: every offset was computed by {@link Column}, never taken from a
 * file, and every write reserves its room first.
 */
abstract class Storage extends ColumnVector {
  private static final int MAX_SIZE = Integer.MAX_VALUE - 16;

  private final FieldVector vector;
  private long validity;
  private int capacity;
  private long dataCapacity;
  private int nullCount;

  /** Bytes for each value of a fixed-width vector; otherwise 0. */
  final int width;

  /** The address of the offsets of a list or of bytes; otherwise 0. */
  long offsets;

  long data;
  int size;

  Storage(DataType type, FieldVector vector) {
    super(type);
    this.vector = vector;
    this.width = vector instanceof BaseFixedWidthVector fixed ? fixed.getTypeWidth() : 0;
    locateBuffers();
  }

  /** Every validity bit from {@link #size} on is kept set, so a valid value costs no bit work. */
  private void locateBuffers() {
    ArrowBuf bits = vector.getValidityBuffer();
    validity = bits.memoryAddress();
    long used = (size + 7L) >>> 3;
    Platform.setMemory(validity + used, (byte) -1, bits.capacity() - used);
    long room = Math.min(MAX_SIZE, bits.capacity() * Byte.SIZE);
    if (vector instanceof ListVector || vector instanceof BaseVariableWidthVector) {
      offsets = vector.getOffsetBuffer().memoryAddress();
      room = Math.min(room, vector.getOffsetBuffer().capacity() / Integer.BYTES - 1);
    }
    if (width > 0 || vector instanceof BaseVariableWidthVector) {
      data = vector.getDataBuffer().memoryAddress();
      dataCapacity = vector.getDataBuffer().capacity();
    }
    capacity = (int) (width > 0 ? Math.min(room, dataCapacity / width) : room);
  }

  /** Makes room for {@code count} more values. */
  final void reserve(int count) {
    if (count > capacity - size) {
      grow((long) size + count);
    }
  }

  private void grow(long needed) {
    checkSize(needed);
    while (capacity < needed) {
      Vectors.grow(vector, capacity);
      locateBuffers();
    }
  }

  /** Makes room for {@code total} bytes in a vector of bytes. */
  final void reserveData(long total) {
    while (dataCapacity < total) {
      checkSize(total);
      ((BaseVariableWidthVector) vector).reallocDataBuffer();
      locateBuffers();
    }
  }

  static void checkSize(long count) {
    if (count > MAX_SIZE) {
      throw new TensorException(
          "A column of one batch would pass 2^31 values or bytes. Make the rows smaller.");
    }
  }

  /** Turns the last value into a null. */
  public final void markLastNull() {
    flip(size - 1);
    nullCount++;
  }

  /** Turns every null into the zero that lies beneath it. */
  public final void forgetNulls() {
    if (nullCount > 0) {
      Platform.setMemory(validity, (byte) -1, (size + 7L) >>> 3);
      nullCount = 0;
    }
  }

  /** Drops the values from {@code newSize} on. */
  final void shrinkTo(int newSize) {
    if (newSize == 0) {
      forgetNulls();
    }
    for (int i = newSize; i < size && nullCount > 0; i++) {
      if (isNullAt(i)) {
        flip(i);
        nullCount--;
      }
    }
    size = newSize;
  }

  private void flip(int index) {
    long address = validity + (index >>> 3);
    Platform.putByte(null, address, (byte) (Platform.getByte(null, address) ^ 1 << (index & 7)));
  }

  final void release() {
    vector.close();
  }

  /** The number of values. */
  public final int size() {
    return size;
  }

  /** Where a list's elements, or a value's bytes, start. */
  public final int offset(int index) {
    return Platform.getInt(null, offsets + 4L * index);
  }

  /** The number of a list's elements, or of a value's bytes. */
  public final int length(int index) {
    return offset(index + 1) - offset(index);
  }

  /** Copies the bytes of values {@code [from, to)} out, and returns the position after them. */
  public final int copyTo(int from, int to, byte[] out, int at) {
    Objects.checkFromToIndex(from, to, size);
    long start = width > 0 ? (long) from * width : offset(from);
    int length = Math.toIntExact((width > 0 ? (long) to * width : offset(to)) - start);
    Objects.checkFromIndexSize(at, length, out.length);
    Platform.copyMemory(null, data + start, out, Platform.BYTE_ARRAY_OFFSET + (long) at, length);
    return at + length;
  }

  /** Like {@link #copyTo} for one bytes value, but may overwrite eight bytes from {@code at}. */
  public final int copyWideTo(int index, byte[] out, int at) {
    int start = offset(index);
    int length = offset(index + 1) - start;
    if (length > Long.BYTES || start > dataCapacity - Long.BYTES) {
      return copyTo(index, index + 1, out, at);
    }
    LittleEndian.putLong(out, at, Platform.getLong(null, data + start));
    return at + length;
  }

  /** An integer or boolean of any width. */
  public final long getIntegral(int index) {
    if (width == Long.BYTES) {
      return getLong(index);
    }
    return width == Integer.BYTES ? getInt(index) : width == 1 ? getByte(index) : getShort(index);
  }

  @Override
  public final boolean hasNull() {
    return nullCount > 0;
  }

  @Override
  public final int numNulls() {
    return nullCount;
  }

  @Override
  public final boolean isNullAt(int index) {
    return nullCount > 0
        && (Platform.getByte(null, validity + (index >>> 3)) >> (index & 7) & 1) == 0;
  }

  @Override
  public final boolean getBoolean(int index) {
    return getByte(index) != 0;
  }

  @Override
  public final byte getByte(int index) {
    return Platform.getByte(null, data + index);
  }

  @Override
  public final short getShort(int index) {
    return Platform.getShort(null, data + 2L * index);
  }

  @Override
  public final int getInt(int index) {
    return Platform.getInt(null, data + 4L * index);
  }

  @Override
  public final long getLong(int index) {
    return Platform.getLong(null, data + 8L * index);
  }

  @Override
  public final float getFloat(int index) {
    return Platform.getFloat(null, data + 4L * index);
  }

  @Override
  public final double getDouble(int index) {
    return Platform.getDouble(null, data + 8L * index);
  }

  @Override
  public final int[] getInts(int index, int count) {
    return copyOut(index, count, new int[count], Platform.INT_ARRAY_OFFSET);
  }

  @Override
  public final long[] getLongs(int index, int count) {
    return copyOut(index, count, new long[count], Platform.LONG_ARRAY_OFFSET);
  }

  @Override
  public final float[] getFloats(int index, int count) {
    return copyOut(index, count, new float[count], Platform.FLOAT_ARRAY_OFFSET);
  }

  @Override
  public final double[] getDoubles(int index, int count) {
    return copyOut(index, count, new double[count], Platform.DOUBLE_ARRAY_OFFSET);
  }

  private <T> T copyOut(int index, int count, T array, long arrayOffset) {
    Objects.checkFromIndexSize(index, count, size);
    Platform.copyMemory(
        null, data + (long) index * width, array, arrayOffset, (long) count * width);
    return array;
  }

  @Override
  public final @Nullable Decimal getDecimal(int index, int precision, int scale) {
    if (isNullAt(index)) {
      return null;
    }
    if (width > 0) {
      return Decimal.createUnsafe(getLong(index), precision, scale);
    }
    byte[] unscaled = bytesAt(index);
    BigInteger digits = unscaled.length == 0 ? BigInteger.ZERO : new BigInteger(unscaled);
    return Decimal.apply(new BigDecimal(digits, scale), precision, scale);
  }

  @Override
  public final @Nullable UTF8String getUTF8String(int index) {
    return isNullAt(index)
        ? null
        : UTF8String.fromAddress(null, data + offset(index), length(index));
  }

  @Override
  public final byte @Nullable [] getBinary(int index) {
    return isNullAt(index) ? null : bytesAt(index);
  }

  private byte[] bytesAt(int index) {
    byte[] bytes = new byte[length(index)];
    Platform.copyMemory(
        null, data + offset(index), bytes, Platform.BYTE_ARRAY_OFFSET, bytes.length);
    return bytes;
  }

  /** Does nothing: Spark closes vectors after every batch, but {@link Columns} owns the memory. */
  @Override
  public final void close() {}
}
