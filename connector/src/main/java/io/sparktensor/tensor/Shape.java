package io.sparktensor.tensor;

import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The sizes of a tensor's dimensions. Some sizes may be unknown, and so may the rank. */
public final class Shape implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The size of a dimension that is not known. */
  public static final long UNKNOWN_DIM = -1;

  /** The most dimensions that a shape can have, as in TensorFlow. */
  public static final int MAX_RANK = 254;

  private static final Shape SCALAR = new Shape(new long[0]);
  private static final Shape UNKNOWN = new Shape(null);

  private final long @Nullable [] dims;
  private final long numElements;

  private Shape(long @Nullable [] dims) {
    this.dims = dims;
    this.numElements = dims == null ? UNKNOWN_DIM : checkedProduct(dims);
  }

  /**
   * Returns the shape with these sizes, where -1 stands for an unknown one.
   *
   * @throws TensorException if a size is below -1, there are more than {@link #MAX_RANK}, or their
   *     product, taken from the left, passes 2^63 - 1
   */
  public static Shape of(long... dims) {
    return new Shape(dims.clone());
  }

  /** Returns the shape with no dimensions. */
  public static Shape scalar() {
    return SCALAR;
  }

  /** Returns the shape whose rank is unknown. */
  public static Shape unknown() {
    return UNKNOWN;
  }

  private static long checkedProduct(long[] dims) {
    if (dims.length > MAX_RANK) {
      throw TensorErrors.rankTooHigh(dims.length);
    }
    long product = 1;
    for (long dim : dims) {
      if (dim < UNKNOWN_DIM) {
        throw TensorErrors.negativeDimension(dims);
      } else if (dim == UNKNOWN_DIM || product == UNKNOWN_DIM) {
        product = UNKNOWN_DIM;
      } else if (Math.multiplyHigh(product, dim) != 0 || product * dim < 0) {
        throw TensorErrors.shapeOverflows(dims);
      } else {
        product *= dim;
      }
    }
    return product;
  }

  /** Returns whether the number of dimensions is known. */
  public boolean hasRank() {
    return dims != null;
  }

  /** Returns whether the rank and every size are known. */
  public boolean isFullyDefined() {
    return numElements != UNKNOWN_DIM;
  }

  /**
   * Returns the number of dimensions.
   *
   * @throws TensorException if the rank is unknown
   */
  public int rank() {
    return rankedDims().length;
  }

  /**
   * Returns the size of one dimension, or {@link #UNKNOWN_DIM}.
   *
   * @throws TensorException if the rank is unknown
   */
  public long dim(int axis) {
    return rankedDims()[axis];
  }

  /**
   * Returns a copy of the sizes.
   *
   * @throws TensorException if the rank is unknown
   */
  public long[] dims() {
    return rankedDims().clone();
  }

  /**
   * Returns the product of the sizes.
   *
   * @throws TensorException if the shape is only partly known
   */
  public long numElements() {
    if (!isFullyDefined()) {
      throw TensorErrors.partlyKnown(this);
    }
    return numElements;
  }

  /** Returns whether some tensor could have both this shape and the other. */
  public boolean isCompatibleWith(Shape other) {
    if (dims == null || other.dims == null) {
      return true;
    }
    boolean compatible = dims.length == other.dims.length;
    for (int axis = 0; compatible && axis < dims.length; axis++) {
      compatible =
          dims[axis] == other.dims[axis] || Math.min(dims[axis], other.dims[axis]) == UNKNOWN_DIM;
    }
    return compatible;
  }

  /**
   * Returns the sizes as a vector of {@code int32}, or of {@code int64} once one reaches 2^31.
   *
   * @throws TensorException if the shape is only partly known
   */
  public Tensor toTensor() {
    boolean large = Arrays.stream(rankedDims()).anyMatch(dim -> dim > Integer.MAX_VALUE);
    return toTensor(large ? DType.INT64 : DType.INT32);
  }

  /**
   * Returns the sizes as a vector of {@code int32} or {@code int64}.
   *
   * @throws TensorException if the shape is only partly known, or a size does not fit
   */
  public Tensor toTensor(DType dtype) {
    if (dtype != DType.INT32 && dtype != DType.INT64) {
      throw TensorErrors.notIndexDType("A shape", dtype);
    }
    if (!isFullyDefined()) {
      throw TensorErrors.partlyKnown(this);
    }
    return Tensor.of(rankedDims()).cast(dtype);
  }

  /** Returns one size as a scalar, by the rules of {@link #toTensor()}. */
  public Tensor dimToTensor(int axis) {
    return of(dim(axis)).toTensor().reshape(SCALAR);
  }

  /** Returns one size as a scalar, by the rules of {@link #toTensor(DType)}. */
  public Tensor dimToTensor(int axis, DType dtype) {
    return of(dim(axis)).toTensor(dtype).reshape(SCALAR);
  }

  /** Returns this shape without its first dimension. */
  Shape tail() {
    return new Shape(Arrays.copyOfRange(rankedDims(), 1, rank()));
  }

  /** Returns this shape under a new first dimension. */
  Shape prepend(long size) {
    long[] longer = new long[rank() + 1];
    longer[0] = size;
    System.arraycopy(rankedDims(), 0, longer, 1, rank());
    return new Shape(longer);
  }

  private long[] rankedDims() {
    if (dims == null) {
      throw TensorErrors.partlyKnown(this);
    }
    return dims;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Shape that && Arrays.equals(dims, that.dims);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(dims);
  }

  /** Returns text such as {@code [2, ?, 3]}, or {@code <unknown>} if the rank is. */
  @Override
  public String toString() {
    return dims == null ? "<unknown>" : Arrays.toString(dims).replace("-1", "?");
  }
}
