package io.sparktensor.tensor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads scalars, arrays and lists into a tensor. */
final class JavaValues {
  private static final Map<Class<?>, DType> DTYPES =
      Map.of(
          Boolean.class, DType.BOOL,
          Byte.class, DType.INT8,
          Short.class, DType.INT16,
          Integer.class, DType.INT32,
          Long.class, DType.INT64,
          BigInteger.class, DType.UINT64,
          Float.class, DType.FLOAT32,
          Double.class, DType.FLOAT64,
          String.class, DType.STRING);

  private final List<Long> dims = new ArrayList<>();
  private final List<Integer> position = new ArrayList<>();

  /** Scalars and primitive arrays, in row-major order. */
  private final List<Object> pieces = new ArrayList<>();

  private @Nullable DType dtype;
  private int rank = -1;

  private JavaValues() {}

  static Tensor toTensor(Object value, @Nullable DType wanted) {
    if (value instanceof Tensor tensor) {
      if (wanted != null && wanted != tensor.dtype()) {
        throw TensorErrors.tensorHasOtherDType(tensor.dtype(), wanted);
      }
      return tensor;
    }
    JavaValues values = new JavaValues();
    values.visit(value);
    Tensor tensor = values.build(wanted == null ? DType.FLOAT32 : wanted);
    return wanted == null ? tensor : tensor.cast(wanted);
  }

  private void visit(@Nullable Object value) {
    if (value == null) {
      throw TensorErrors.nullElement(position);
    } else if (value instanceof List<?> list) {
      visitRow(list);
    } else if (value instanceof Object[] array) {
      visitRow(Arrays.asList(array));
      if (array.length == 0) {
        noteEmptyArray(array.getClass());
      }
    } else if (value.getClass().isArray()) {
      noteLength(position.size(), Array.getLength(value));
      noteElements(value.getClass().getComponentType(), position.size() + 1);
      pieces.add(value);
    } else {
      noteElements(value.getClass(), position.size());
      pieces.add(value);
    }
  }

  private void visitRow(List<?> row) {
    int axis = position.size();
    noteLength(axis, row.size());
    position.add(0);
    for (Object element : row) {
      visit(element);
      position.set(axis, position.get(axis) + 1);
    }
    position.remove(axis);
  }

  /** An empty array's class still tells the rank and the dtype. */
  private void noteEmptyArray(Class<?> arrayClass) {
    int axis = position.size();
    Class<?> type = arrayClass;
    for (; type.isArray(); type = type.getComponentType()) {
      noteLength(axis++, 0);
    }
    if (dtypeOf(type) != null) {
      noteElements(type, axis);
    }
  }

  private void noteLength(int axis, long length) {
    if (axis >= Shape.MAX_RANK) {
      throw TensorErrors.rankTooHigh(axis + 1);
    } else if (axis == dims.size() && rank < 0) {
      dims.add(length);
    } else if (axis >= dims.size() || dims.get(axis) != length) {
      throw TensorErrors.unequalRows(position);
    }
  }

  private void noteElements(Class<?> type, int depth) {
    DType found = dtypeOf(type);
    if (found == null) {
      throw TensorErrors.unsupportedJavaType(type);
    } else if (dtype != null && dtype != found) {
      throw TensorErrors.mixedDTypes(dtype, found);
    } else if (depth != dims.size()) {
      throw TensorErrors.unequalRows(position);
    }
    dtype = found;
    rank = depth;
  }

  private static @Nullable DType dtypeOf(Class<?> type) {
    if (ByteBuffer.class.isAssignableFrom(type)) {
      return DType.STRING;
    }
    return DTYPES.get(type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type);
  }

  private Tensor build(DType ifUntyped) {
    Shape shape = Shape.of(dims.stream().mapToLong(Long::longValue).toArray());
    if (dtype == null) {
      return Tensor.zeros(ifUntyped, shape);
    }
    if (dtype == DType.STRING) {
      TensorBuilder strings = new TensorBuilder(dtype, shape);
      pieces.forEach(piece -> strings.append(string(piece), 0, 1));
      return strings.build();
    }
    ByteBuffer out = TensorBuilder.allocate(dtype, shape);
    for (Object piece : pieces) {
      if (piece.getClass().isArray()) {
        putArray(piece, out);
        out.position(out.position() + Array.getLength(piece) * dtype.byteWidth());
      } else {
        putScalar(piece, dtype, out);
      }
    }
    return new Tensor(dtype, shape, out.rewind(), null, null);
  }

  private static Tensor string(Object value) {
    ByteBuffer bytes;
    try {
      bytes =
          value instanceof ByteBuffer buffer
              ? buffer
              : UTF_8.newEncoder().encode(CharBuffer.wrap((String) value));
    } catch (CharacterCodingException e) {
      throw TensorErrors.loneSurrogate(e);
    }
    return Tensor.wrapStrings(
        DType.STRING, Shape.scalar(), bytes, new int[] {0, bytes.remaining()});
  }

  /** Leaves the buffer's position where it was. */
  private static void putArray(Object array, ByteBuffer out) {
    if (array instanceof boolean[] booleans) {
      for (int i = 0; i < booleans.length; i++) {
        out.put(out.position() + i, (byte) (booleans[i] ? 1 : 0));
      }
    } else if (array instanceof byte[] bytes) {
      out.put(out.position(), bytes);
    } else if (array instanceof short[] shorts) {
      out.asShortBuffer().put(shorts);
    } else if (array instanceof int[] ints) {
      out.asIntBuffer().put(ints);
    } else if (array instanceof long[] longs) {
      out.asLongBuffer().put(longs);
    } else if (array instanceof float[] floats) {
      out.asFloatBuffer().put(floats);
    } else {
      out.asDoubleBuffer().put((double[]) array);
    }
  }

  private static void putScalar(Object value, DType dtype, ByteBuffer out) {
    if (value instanceof BigInteger big && (big.signum() < 0 || big.bitLength() > Long.SIZE)) {
      throw TensorErrors.outOfRange(big, dtype);
    }
    switch (dtype) {
      case BOOL -> out.put((byte) ((Boolean) value ? 1 : 0));
      case INT8 -> out.put((Byte) value);
      case INT16 -> out.putShort((Short) value);
      case INT32 -> out.putInt((Integer) value);
      case FLOAT32 -> out.putFloat((Float) value);
      case FLOAT64 -> out.putDouble((Double) value);
      default -> out.putLong(((Number) value).longValue());
    }
  }
}
