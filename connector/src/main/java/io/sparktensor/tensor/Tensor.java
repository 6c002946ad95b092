package io.sparktensor.tensor;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A dense tensor: a dtype, a fully known shape and the elements in row-major order.
 *
 * <p>A tensor is immutable and safe to share between threads. It holds less than 2 GiB. Two tensors
 * are equal if their dtypes, shapes and bytes are, so NaN equals NaN and 0.0 differs from -0.0.
 */
public final class Tensor implements TensorValue {
  /** The right to read memory that someone else frees. */
  public interface Lease {
    /** Returns whether the memory may still be read. */
    boolean isOpen();
  }

  private final DType dtype;
  private final Shape shape;
  private final ByteBuffer data;

  /** Where each element starts in the data, and where the last ends; null at a fixed width. */
  private final int @Nullable [] offsets;

  private final @Nullable Lease lease;

  /** Trusts that the data is little-endian, starts at 0 and has the size that the rest implies. */
  Tensor(
      DType dtype, Shape shape, ByteBuffer data, int @Nullable [] offsets, @Nullable Lease lease) {

    this.dtype = dtype;
    this.shape = shape;
    this.data = data;
    this.offsets = offsets;
    this.lease = lease;
  }

  /**
   * Copies a Java value: a scalar, or arrays and lists of scalars, nested to any depth.
   *
   * <p>Booleans, bytes, shorts, ints, longs, floats and doubles give {@code bool}, {@code int8} to
   * {@code int64}, {@code float32} and {@code float64}, and a {@code BigInteger} gives {@code
   * uint64}. A {@code String} (as UTF-8) or a {@code ByteBuffer} is one {@code string}; a {@code
   * byte[]} is a vector of {@code int8}. An empty list is {@code float32}. A tensor is returned as
   * it is.
   *
   * @throws TensorException for a null, rows of unequal length, or mixed or other types
   */
  public static Tensor of(Object value) {
    return JavaValues.toTensor(value, null);
  }

  /**
   * Copies a Java value as {@link #of(Object)} does, and converts it as {@link #cast} does.
   *
   * @throws TensorException also if the value is already a tensor, of a different dtype
   */
  public static Tensor of(Object value, DType dtype) {
    return JavaValues.toTensor(value, dtype);
  }

  /**
   * Eager {@code tf.constant}: as many elements as the shape holds are reshaped, and a single one
   * fills it. The value and dtype are those of {@link #of(Object, DType)}.
   *
   * @param dtype null for the value's own
   * @param shape null for the value's own
   * @throws TensorException for any other number of elements
   */
  public static Tensor constant(Object value, @Nullable DType dtype, @Nullable Shape shape) {
    Tensor tensor = JavaValues.toTensor(value, dtype);
    return shape == null ? tensor : Resizing.constant(tensor, shape);
  }

  /**
   * Graph-mode {@code tf.compat.v1.constant}: too few elements are padded with the last one, or
   * with zeros if there is none. The value and dtype are those of {@link #of(Object, DType)}.
   *
   * @param dtype null for the value's own
   * @param shape null for the value's own
   * @throws TensorException for too many elements, or with {@code verifyShape} any other shape
   */
  public static Tensor constantV1(
      Object value, @Nullable DType dtype, @Nullable Shape shape, boolean verifyShape) {
    Tensor tensor = JavaValues.toTensor(value, dtype);
    return shape == null ? tensor : Resizing.constantV1(tensor, shape, verifyShape);
  }

  /**
   * {@code tf.fill}: repeats a scalar, given as for {@link #of(Object)}.
   *
   * @throws TensorException if the value is not a scalar, or the shape is only partly known
   */
  public static Tensor fill(Shape shape, Object value) {
    Tensor scalar = of(value);
    if (scalar.shape.rank() > 0) {
      throw TensorErrors.notScalar("The value to fill with", scalar.shape);
    }
    return Resizing.pad(scalar, shape);
  }

  /** Returns a tensor of zeros, {@code false} or empty strings. */
  public static Tensor zeros(DType dtype, Shape shape) {
    return new TensorBuilder(dtype, shape).build();
  }

  /**
   * Shares, without copying, the remaining bytes of a buffer as little-endian elements of a fixed
   * width. The caller must not change them afterwards.
   *
   * @param shape as for {@link #reshape(Shape)}, so one size may be unknown
   * @throws TensorException if the bytes do not fit the shape, or a {@code bool} is above 1
   */
  public static Tensor wrap(DType dtype, Shape shape, ByteBuffer data) {
    return wrap(dtype, shape, data, (Lease) null);
  }

  /**
   * Shares memory as {@link #wrap(DType, Shape, ByteBuffer)} does, for as long as a lease is open.
   * After that, reading the tensor or a view of it throws {@link IllegalStateException}.
   */
  public static Tensor wrap(DType dtype, Shape shape, ByteBuffer data, @Nullable Lease lease) {
    ByteBuffer elements = data.slice().order(LITTLE_ENDIAN);
    return new Tensor(dtype, Elements.checkFit(dtype, shape, elements), elements, null, lease);
  }

  /**
   * Shares, without copying, strings that lie end to end in the remaining bytes of a buffer. The
   * caller must not change the bytes or the offsets afterwards.
   *
   * @param dtype {@code string}, {@code resource} or {@code variant}
   * @param offsets where each element starts, from 0, and then the number of bytes
   * @throws TensorException if the offsets do not fit the shape and the bytes
   */
  public static Tensor wrapStrings(DType dtype, Shape shape, ByteBuffer data, int[] offsets) {
    Elements.checkOffsets(dtype, shape, offsets, data.remaining());
    return new Tensor(dtype, shape, data.slice().order(LITTLE_ENDIAN), offsets, null);
  }

  @Override
  public DType dtype() {
    return dtype;
  }

  @Override
  public Shape shape() {
    return shape;
  }

  /** Returns the number of elements. */
  public int size() {
    return (int) shape.numElements();
  }

  @Override
  public long byteSize() {
    return data.capacity() + (offsets == null ? 0 : (long) Integer.BYTES * size());
  }

  /** Returns the lease on the memory that this tensor shares, if it has one. */
  public Optional<Lease> lease() {
    return Optional.ofNullable(lease);
  }

  /** Returns a view with other dimensions; see {@link #reshape(Shape)}. */
  public Tensor reshape(long... dims) {
    return reshape(Shape.of(dims));
  }

  /**
   * {@code tf.reshape}: returns a view of the same memory. One size may be unknown, and is
   * inferred.
   *
   * @throws TensorException if the number of elements would change
   */
  public Tensor reshape(Shape target) {
    return new Tensor(dtype, Resizing.resolve(shape, target), data, offsets, lease);
  }

  /**
   * Returns a view of one entry along the first dimension.
   *
   * @throws TensorException if this is a scalar
   */
  public Tensor row(long index) {
    if (shape.rank() == 0) {
      throw TensorErrors.scalarHasNoRows();
    }
    Objects.checkIndex(index, shape.dim(0));
    Shape rowShape = shape.tail();
    int from = (int) (index * rowShape.numElements());
    int count = (int) rowShape.numElements();
    int start = byteOffset(from);
    ByteBuffer bytes = data.slice(start, byteOffset(from + count) - start).order(LITTLE_ENDIAN);
    int[] rowOffsets = null;
    if (offsets != null) {
      rowOffsets = new int[count + 1];
      Arrays.setAll(rowOffsets, i -> byteOffset(from + i) - start);
    }
    return new Tensor(dtype, rowShape, bytes, rowOffsets, lease);
  }

  /**
   * Converts the elements. An integer converts to any integer dtype that holds it, and never wraps.
   * A real number converts to any float or complex dtype, rounded once to nearest-even.
   *
   * @throws TensorException if an integer does not fit, or {@link DType#convertsTo} is false
   */
  public Tensor cast(DType target) {
    return target == dtype ? this : Casts.cast(this, target);
  }

  /** Returns an equal tensor on the heap, which shares no memory with this one. */
  public Tensor copy() {
    return new TensorBuilder(dtype, shape).append(this, 0, size()).build();
  }

  /**
   * Returns a read-only, little-endian view of all elements. Strings lie end to end. Under a lease,
   * the view must not be read once the lease has closed.
   */
  public ByteBuffer buffer() {
    return data().asReadOnlyBuffer().order(LITTLE_ENDIAN);
  }

  /** Returns where an element starts in {@link #buffer}; for {@link #size}, where the last ends. */
  public int byteOffset(int index) {
    Objects.checkIndex(index, size() + 1);
    return offsets == null ? index * dtype.byteWidth() : offsets[index];
  }

  /**
   * Returns an integer element by its row-major index: a {@code bool} as 0 or 1, and a {@code
   * uint64} as its 64 bits.
   *
   * @throws TensorException for any other dtype
   */
  public long getLong(int index) {
    return Elements.getLong(dtype, data(), Objects.checkIndex(index, size()));
  }

  /**
   * Returns a float element by its row-major index, or the real part of a complex one.
   *
   * @throws TensorException for any other dtype
   */
  public double getDouble(int index) {
    return Elements.getPart(dtype, data(), Objects.checkIndex(index, size()), 0);
  }

  /**
   * Returns the imaginary part of a complex element by its row-major index; of a float, 0.
   *
   * @throws TensorException for any other dtype
   */
  public double getImaginary(int index) {
    Objects.checkIndex(index, size());
    return dtype.kind() == DType.Kind.FLOAT ? 0 : Elements.getPart(dtype, data(), index, 1);
  }

  /** Returns a copy of the bytes of an element, of any dtype, by its row-major index. */
  public byte[] getBytes(int index) {
    int start = byteOffset(index);
    byte[] bytes = new byte[byteOffset(index + 1) - start];
    data().get(start, bytes);
    return bytes;
  }

  /**
   * Returns the elements as read-only nested lists of Java values, in the smallest signed type that
   * holds the dtype: {@code uint8} as {@code Short}, {@code uint64} as {@code BigInteger}, {@code
   * float16} as {@code Float}. A complex number is a list of its two parts. A string is a {@code
   * String}, or a {@code ByteBuffer} if it is not UTF-8. A scalar gives a list of one.
   */
  public List<Object> toList() {
    return NestedLists.of(shape.rank() == 0 ? reshape(1) : this, List.of());
  }

  /** Returns the buffer itself, for absolute reads only. */
  ByteBuffer data() {
    if (lease != null && !lease.isOpen()) {
      throw TensorErrors.leaseClosed();
    }
    return data;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Tensor that
        && dtype == that.dtype
        && shape.equals(that.shape)
        && Arrays.equals(offsets, that.offsets)
        && data().equals(that.data());
  }

  @Override
  public int hashCode() {
    return Objects.hash(dtype.number(), shape, data());
  }

  /** Returns one short line with the dtype, the shape and the first values. */
  @Override
  public String toString() {
    return Summary.of(this);
  }
}
