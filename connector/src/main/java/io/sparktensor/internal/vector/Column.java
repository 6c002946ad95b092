package io.sparktensor.internal.vector;

import io.netty.util.internal.PlatformDependent;
import io.sparktensor.internal.protobuf.LittleEndian;
import io.sparktensor.tensor.Tensor;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.ListVector;

/**
 * An Arrow vector that values are appended to. Callers use the methods that suit its type. Beneath
 * a null there is always a zero, or something empty.
 */
public final class Column extends ColumnBuffers {
  private final Column[] children;

  Column(Type type, FieldVector vector) {
    super(type, vector);
    List<FieldVector> childVectors = vector.getChildrenFromFields();
    children = new Column[childVectors.size()];
    Arrays.setAll(children, i -> new Column(type.child(i), childVectors.get(i)));
  }

  /** Appends an integer or a boolean, which the caller has checked to fit. */
  public void addIntegral(long value) {
    reserve(1);
    int index = size++;
    if (width == Integer.BYTES) {
      PlatformDependent.putInt(data + 4L * index, (int) value);
    } else if (width == Long.BYTES) {
      PlatformDependent.putLong(data + 8L * index, value);
    } else if (width == Short.BYTES) {
      PlatformDependent.putShort(data + 2L * index, (short) value);
    } else if (width == 1) {
      PlatformDependent.putByte(data + index, (byte) value);
    } else if (width == 0) {
      setBit(data, index, value != 0);
    } else {
      putDecimal(index, value >> 63, value);
    }
  }

  /** Appends the first {@code count} integers, which the caller has checked to fit. */
  public void addIntegrals(long[] values, int count) {
    if (width == Integer.BYTES) {
      long address = addRoom(count);
      for (int i = 0; i < count; i++) {
        PlatformDependent.putInt(address + 4L * i, (int) values[i]);
      }
    } else if (width == Long.BYTES) {
      long address = addRoom(count);
      for (int i = 0; i < count; i++) {
        PlatformDependent.putLong(address + 8L * i, values[i]);
      }
    } else {
      for (int i = 0; i < count; i++) {
        addIntegral(values[i]);
      }
    }
  }

  /** Appends the first {@code count} to a column of ints or longs, or as the bits of floats. */
  public void addInts(int[] values, int count) {
    long address = addRoom(count);
    if (width == Integer.BYTES) {
      dataView().asIntBuffer().put(size - count, values, 0, count);
      return;
    }
    for (int i = 0; i < count; i++) {
      PlatformDependent.putLong(address + 8L * i, values[i]);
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
    reserve(1);
    BigInteger unscaled = value.unscaledValue();
    putDecimal(size++, unscaled.shiftRight(Long.SIZE).longValue(), unscaled.longValue());
  }

  private void putDecimal(int index, long high, long low) {
    PlatformDependent.putLong(data + 16L * index, low);
    PlatformDependent.putLong(data + 16L * index + Long.BYTES, high);
  }

  /** Appends numbers that the caller is to copy, at once, to the address that this returns. */
  public long addRoom(int count) {
    reserve(count);
    size += count;
    return data + (long) (size - count) * width;
  }

  /** The same, for one value of so many bytes. */
  public long addRoomForBytes(int length) {
    int start = offset(size);
    reserveData((long) start + length);
    addList(length);
    return data + start;
  }

  /** Appends zeros to a column of numbers, and returns the index of the first. */
  public int addZeros(long count) {
    reserve(count);
    PlatformDependent.setMemory(addRoom((int) count), count * width, (byte) 0);
    return size - (int) count;
  }

  /** Replaces a number of four or eight bytes by the low bits of a long. */
  public void setBits(int index, long bits) {
    long address = address(Objects.checkIndex(index, size));
    if (width == Long.BYTES) {
      PlatformDependent.putLong(address, bits);
    } else {
      PlatformDependent.putInt(address, (int) bits);
    }
  }

  public void setDouble(int index, double value) {
    setBits(index, Double.doubleToRawLongBits(value));
  }

  /** Appends little-endian numbers of the column's width, in one copy. */
  public void addBlock(byte[] bytes, int start, int count) {
    Objects.checkFromIndexSize(start, Math.multiplyExact(count, width), bytes.length);
    PlatformDependent.copyMemory(bytes, start, addRoom(count), (long) count * width);
  }

  /** Appends elements {@code [from, to)}, whose bytes suit the column, in one copy. */
  void addElements(Tensor tensor, int from, int to) {
    int start = tensor.byteOffset(from);
    int length = tensor.byteOffset(to) - start;
    int at;
    if (width > 0) {
      at = size * width;
      addRoom(length / width);
    } else {
      at = offset(size);
      reserveData((long) at + length);
      reserve(to - from);
      for (int i = from; i < to; i++) {
        PlatformDependent.putInt(offsets + 4L * ++size, at + tensor.byteOffset(i + 1) - start);
      }
    }
    dataView().put(at, tensor.buffer(), start, length);
  }

  /** Appends the values, but not the nulls, of a column of this type, which has no lists. */
  public void addFrom(Column source, int from, int to) {
    Objects.checkFromToIndex(from, to, source.size);
    if (width > 0) {
      long room =
          addRoom(to - from); // First, since it may move this column, and that may be the source.
      PlatformDependent.copyMemory(source.address(from), room, (long) (to - from) * width);
      return;
    }
    for (int i = from; i < to; i++) {
      if (offsets != 0) {
        int length = source.length(i);
        long room = addRoomForBytes(length);
        PlatformDependent.copyMemory(source.address(i), room, length);
      } else if (data != 0) {
        addIntegral(source.getIntegral(i));
      } else {
        addStruct();
      }
    }
    for (int i = 0; i < children.length; i++) {
      children[i].addFrom(source.children[i], from, to);
    }
  }

  public void addBytes(byte[] bytes) {
    addBytes(bytes, 0, bytes.length);
  }

  public void addBytes(byte[] bytes, int start, int length) {
    Objects.checkFromIndexSize(start, length, bytes.length);
    if (length <= Long.BYTES && start <= bytes.length - Long.BYTES) {
      addWord(LittleEndian.getLong(bytes, start), length);
    } else {
      PlatformDependent.copyMemory(bytes, start, addRoomForBytes(length), length);
    }
  }

  /** Appends the low bytes of a word as one value, which spares short ones a block copy. */
  public void addWord(long word, int length) {
    PlatformDependent.putLong(addRoomForBytes(length), word);
  }

  /** Appends a list of the next {@code length} elements, which the caller adds to the child. */
  public void addList(int length) {
    reserve(1);
    long end = (long) offset(size) + length;
    checkSize(end);
    PlatformDependent.putInt(offsets + 4L * ++size, (int) end);
  }

  /** Appends a struct, whose fields the caller adds to the children. */
  public void addStruct() {
    reserve(1);
    size++;
  }

  /** Appends 0, empty bytes, an empty list, or a struct of those. */
  public void addZero() {
    if (offsets != 0) {
      addList(0);
    } else if (data != 0) {
      addIntegral(0);
    } else {
      addStruct();
      for (Column child : children) {
        child.addZero();
      }
    }
  }

  /** Appends a null. A struct's fields are zeros then. */
  public void addNull() {
    addZero();
    markLastNull();
  }

  /** Appends a null. A struct's fields are null too, so that each leaf tells by itself. */
  public void addNullThroughout() {
    if (offsets != 0 || data != 0) {
      addZero();
    } else {
      addStruct();
      for (Column child : children) {
        child.addNullThroughout();
      }
    }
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
    if (offsets == 0 && data != 0) {
      return (long) size * Math.max(1, width);
    }
    long bytes = offsets == 0 ? size : 4L * size + (data != 0 ? offset(size) : 0);
    for (Column child : children) {
      bytes += child.byteSize();
    }
    return bytes;
  }

  /** A struct's field, or for 0 a list's elements. */
  public Column getChild(int ordinal) {
    return children[ordinal];
  }

  /** The Arrow vector, with the values so far. The column goes on owning it. */
  public FieldVector vector() {
    markLastSet();
    vector.setValueCount(size);
    return vector;
  }

  /** Arrow would otherwise fill in the offsets that it has not written itself. */
  private void markLastSet() {
    if (vector instanceof ListVector list) {
      list.setLastSet(size - 1);
    } else if (vector instanceof BaseVariableWidthVector bytes) {
      bytes.setLastSet(size - 1);
    }
    for (Column child : children) {
      child.markLastSet();
    }
  }
}
