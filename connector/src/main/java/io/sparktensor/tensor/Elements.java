package io.sparktensor.tensor;

import java.nio.ByteBuffer;

/** How elements lie in a little-endian buffer. */
final class Elements {
  private Elements() {}

  static long getLong(DType dtype, ByteBuffer data, int index) {
    return switch (dtype) {
      case BOOL, INT8, QINT8 -> data.get(index);
      case UINT8, QUINT8 -> Byte.toUnsignedLong(data.get(index));
      case INT16, QINT16 -> data.getShort(2 * index);
      case UINT16, QUINT16 -> data.getChar(2 * index);
      case INT32, QINT32 -> data.getInt(4 * index);
      case UINT32 -> Integer.toUnsignedLong(data.getInt(4 * index));
      case INT64, UINT64 -> data.getLong(8 * index);
      default -> throw TensorErrors.wrongElementType(dtype, "integers");
    };
  }

  /** Returns a float, or part 0 (real) or 1 (imaginary) of a complex number. */
  static double getPart(DType dtype, ByteBuffer data, int index, int part) {
    return switch (dtype) {
      case FLOAT16 -> HalfFloat.FLOAT16.toFloat(data.getShort(2 * index));
      case BFLOAT16 -> HalfFloat.BFLOAT16.toFloat(data.getShort(2 * index));
      case FLOAT32 -> data.getFloat(4 * index);
      case FLOAT64 -> data.getDouble(8 * index);
      case COMPLEX64 -> data.getFloat(8 * index + 4 * part);
      case COMPLEX128 -> data.getDouble(16 * index + 8 * part);
      default -> throw TensorErrors.wrongElementType(dtype, "floats");
    };
  }

  /**
   * Checks raw elements against a shape, and returns it with its unknown size, if any, inferred.
   */
  static Shape checkFit(DType dtype, Shape shape, ByteBuffer data) {
    if (!dtype.isFixedWidth()) {
      throw TensorErrors.wrongElementType(dtype, "raw bytes of a fixed width");
    }
    int count = data.capacity() / dtype.byteWidth();
    if (data.capacity() % dtype.byteWidth() != 0
        || (shape.isFullyDefined() && shape.numElements() != count)) {
      throw TensorErrors.bytesDoNotFit(data.capacity(), dtype, shape);
    }
    if (dtype == DType.BOOL) {
      for (int i = 0; i < count; i++) {
        if ((data.get(i) & ~1) != 0) {
          throw TensorErrors.notBoolean(Byte.toUnsignedInt(data.get(i)), i);
        }
      }
    }
    return shape.isFullyDefined() ? shape : Resizing.resolve(Shape.of(count), shape);
  }

  static void checkOffsets(DType dtype, Shape shape, int[] offsets, int byteCount) {
    if (dtype.isFixedWidth()) {
      throw TensorErrors.wrongElementType(dtype, "strings");
    }
    int count = offsets.length - 1;
    boolean fit = shape.numElements() == count && offsets[0] == 0 && offsets[count] == byteCount;
    for (int i = 0; fit && i < count; i++) {
      fit = offsets[i] <= offsets[i + 1];
    }
    if (!fit) {
      throw TensorErrors.badOffsets(shape, byteCount);
    }
  }
}
