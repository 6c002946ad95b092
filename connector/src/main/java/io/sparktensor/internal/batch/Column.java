package io.sparktensor.internal.batch;

import io.netty.util.internal.PlatformDependent;
import io.sparktensor.internal.protobuf.LittleEndian;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.vector.FieldVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** An Arrow vector that values are appended to. Callers use the methods that suit its type. */
public final class Column extends ColumnBuffers {
  final Column[] children;

  Column(DataType type, FieldVector vector) {
    super(Vectors.physical(type), vector);
    List<DataType> childTypes = Vectors.childTypes(type);
    List<FieldVector> childVectors = vector.getChildrenFromFields();
    children = new Column[childTypes.size()];
    Arrays.setAll(children, i -> new Column(childTypes.get(i), childVectors.get(i)));
  }

  /** Appends an integer or a boolean, which the caller has checked to fit. */
  public void addIntegral(long value) {
    reserve(1);
    int index = size++;
    if (width == Long.BYTES) {
      PlatformDependent.putLong(data + 8L * index, value);
    } else if (width == Integer.BYTES) {
      PlatformDependent.putInt(data + 4L * index, (int) value);
    } else if (width == Short.BYTES) {
      PlatformDependent.putShort(data + 2L * index, (short) value);
    } else {
      PlatformDependent.putByte(data + index, (byte) value);
    }
  }

  /** Appends the first {@code count} integers, which the caller has checked to fit. */
  public void addIntegrals(long[] values, int count) {
    if (width == Integer.BYTES) {
      reserve(count);
      long address = data + 4L * size;
      for (int i = 0; i < count; i++) {
        PlatformDependent.putInt(address + 4L * i, (int) values[i]);
      }
      size += count;
    } else if (width == Long.BYTES) {
      Objects.checkFromIndexSize(0, count, values.length);
      addBlock(values, Platform.LONG_ARRAY_OFFSET, count);
    } else {
      for (int i = 0; i < count; i++) {
        addIntegral(values[i]);
      }
    }
  }

  public void addFloat(float value) {
    reserve(1);
    PlatformDependent.putInt(data + 4L * size++, Float.floatToRawIntBits(value));
  }

  public void addDouble(double value) {
    reserve(1);
    PlatformDependent.putLong(data + 8L * size++, Double.doubleToRawLongBits(value));
  }

  /** Appends a decimal that has the column's scale, and fits its precision. */
  public void addDecimal(BigDecimal value) {
    if (width > 0) {
      addIntegral(value.unscaledValue().longValueExact());
    } else {
      addBytes(value.unscaledValue().toByteArray());
    }
  }

  /** Appends fixed-width values that are laid out as the column's are, in one copy. */
  public void addBlock(@Nullable Object base, long address, int count) {
    reserve(count);
    Platform.copyMemory(base, address, null, data + (long) size * width, (long) count * width);
    size += count;
  }

  /** Appends little-endian values of the column's width, in one copy. */
  public void addBlock(byte[] bytes, int start, int count) {
    Objects.checkFromIndexSize(start, Math.multiplyExact(count, width), bytes.length);
    addBlock((Object) bytes, Platform.BYTE_ARRAY_OFFSET + (long) start, count);
  }

  /** Appends little-endian values of the column's width. */
  public void addBlock(ByteBuffer values) {
    byte[] bytes = new byte[values.remaining()];
    values.get(bytes);
    addBlock(bytes, 0, bytes.length / width);
  }

  public void addBytes(byte[] bytes) {
    addBytes(bytes, 0, bytes.length);
  }

  public void addBytes(byte[] bytes, int start, int length) {
    Objects.checkFromIndexSize(start, length, bytes.length);
    if (length <= Long.BYTES && start <= bytes.length - Long.BYTES) {
      addWord(LittleEndian.getLong(bytes, start), length);
    } else {
      addBytesAt(bytes, Platform.BYTE_ARRAY_OFFSET + (long) start, length);
    }
  }

  public void addBytes(UTF8String value) {
    if (value.numBytes() == Long.BYTES) {
      addWord(Platform.getLong(value.getBaseObject(), value.getBaseOffset()), Long.BYTES);
    } else {
      addBytesAt(value.getBaseObject(), value.getBaseOffset(), value.numBytes());
    }
  }

  /** A block copy of a few bytes costs several times as much as moving one word. */
  private void addWord(long word, int length) {
    int start = offset(size);
    reserveData((long) start + Long.BYTES);
    PlatformDependent.putLong(data + start, word);
    addList(length);
  }

  private void addBytesAt(@Nullable Object base, long address, int length) {
    int start = offset(size);
    reserveData((long) start + length);
    Platform.copyMemory(base, address, null, data + start, length);
    addList(length);
  }

  /** Appends a list of the next {@code length} elements, which the caller adds to the child. */
  public void addList(int length) {
    reserve(1);
    long end = (long) offset(size) + length;
    checkSize(end);
    PlatformDependent.putInt(offsets + 4L * ++size, (int) end);
  }

  /** Appends a list of the child's elements that are in no list yet. */
  public void endList() {
    addList(children[0].size - offset(size));
  }

  /** Appends a struct, whose fields the caller adds to the children. */
  public void addStruct() {
    reserve(1);
    size++;
  }

  /** Appends 0, empty bytes, an empty list, or a struct of those. */
  public void addZero() {
    if (width > 0) {
      addIntegral(0);
    } else if (offsets != 0) {
      addList(0);
    } else {
      addStruct();
      for (Column child : children) {
        child.addZero();
      }
    }
  }

  /** Appends a null, over a zero. */
  public void addNull() {
    addZero();
    markLastNull();
  }

  /** Drops the values from {@code newSize} on, and whatever the children hold beyond the rest. */
  public void truncate(int newSize) {
    shrinkTo(Math.min(size, newSize));
    for (Column child : children) {
      child.truncate(offsets != 0 ? offset(size) : size);
    }
  }

  /** About how many bytes of values it holds. */
  public long byteSize() {
    if (width > 0) {
      return (long) size * width;
    }
    long bytes = 4L * size + (data != 0 ? offset(size) : 0);
    for (Column child : children) {
      bytes += child.byteSize();
    }
    return bytes;
  }

  /** A struct's field, or for 0 a list's elements. */
  public Column getChild(int ordinal) {
    return children[ordinal];
  }
}
