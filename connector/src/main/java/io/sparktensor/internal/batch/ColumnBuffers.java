package io.sparktensor.internal.batch;

import io.netty.util.internal.PlatformDependent;
import io.sparktensor.internal.protobuf.LittleEndian;
import io.sparktensor.tensor.TensorException;
import java.util.Objects;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.util.OversizedAllocationException;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.Platform;

/**
 * The buffers of one Arrow vector, by address. Going through the vector's own accessors costs
 * several times the copy itself.
 *
 * <p>Reads are not checked, as in Spark's own off-heap vectors: every offset was computed by {@link
 * Column}, never taken from a file, and every write reserves its room first.
 *
 * <p>Single values go through Netty, which Arrow's allocator needs anyway. Once Spark's {@link
 * Platform} has been given an address with no object, the JIT compiler makes slower code for every
 * row that Spark builds in that JVM.
 */
abstract class ColumnBuffers {
  private static final int MAX_SIZE = Integer.MAX_VALUE - 16;

  private final DataType type;
  private final FieldVector vector;
  private long validity;
  private int capacity;
  private long dataCapacity;

  /** Bytes for each value of a fixed-width vector; otherwise 0. */
  final int width;

  /** The address of the offsets of a list or of bytes; otherwise 0. */
  long offsets;

  long data;
  int size;
  int nullCount;

  ColumnBuffers(DataType type, FieldVector vector) {
    this.type = type;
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
      reallocate(() -> Vectors.grow(vector, capacity));
    }
  }

  /** Makes room for {@code total} bytes in a vector of bytes. */
  final void reserveData(long total) {
    while (dataCapacity < total) {
      checkSize(total);
      reallocate(((BaseVariableWidthVector) vector)::reallocDataBuffer);
    }
  }

  /**
   * Spark ends the executor at an OutOfMemoryError, although running out off-heap harms nothing.
   */
  private void reallocate(Runnable growth) {
    try {
      growth.run();
    } catch (OutOfMemoryException | OversizedAllocationException | OutOfMemoryError e) {
      throw new TensorException(
          "A row does not fit in the off-heap memory that is left. Make the rows or their declared shapes smaller, or raise -XX:MaxDirectMemorySize.",
          e);
    }
    locateBuffers();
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
    PlatformDependent.putByte(
        address, (byte) (PlatformDependent.getByte(address) ^ 1 << (index & 7)));
  }

  final void release() {
    vector.close();
  }

  public final DataType dataType() {
    return type;
  }

  /** The number of values. */
  public final int size() {
    return size;
  }

  /** Where a list's elements, or a value's bytes, start. */
  public final int offset(int index) {
    return PlatformDependent.getInt(offsets + 4L * index);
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
    LittleEndian.putLong(out, at, PlatformDependent.getLong(data + start));
    return at + length;
  }

  /** A copy of one bytes value. */
  public final byte[] getBytes(int index) {
    byte[] bytes = new byte[length(index)];
    copyTo(index, index + 1, bytes, 0);
    return bytes;
  }

  /** An integer or boolean of any width. */
  public final long getIntegral(int index) {
    if (width == Long.BYTES) {
      return getLong(index);
    } else if (width == Integer.BYTES) {
      return getInt(index);
    }
    return width == 1 ? getByte(index) : getShort(index);
  }

  final byte getByte(int index) {
    return PlatformDependent.getByte(data + index);
  }

  final short getShort(int index) {
    return PlatformDependent.getShort(data + 2L * index);
  }

  /** An integer of four bytes, or the bits of a float. */
  public final int getInt(int index) {
    return PlatformDependent.getInt(data + 4L * index);
  }

  final long getLong(int index) {
    return PlatformDependent.getLong(data + 8L * index);
  }

  public final boolean hasNull() {
    return nullCount > 0;
  }

  public final boolean isNullAt(int index) {
    return nullCount > 0
        && (PlatformDependent.getByte(validity + (index >>> 3)) >> (index & 7) & 1) == 0;
  }
}
