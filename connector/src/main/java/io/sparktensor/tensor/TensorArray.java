package io.sparktensor.tensor;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An immutable, growing array of tensors of one dtype and one shape, as {@code tf.TensorArray}. It
 * shares its elements. A slot that was skipped reads as zeros.
 */
public final class TensorArray {
  /** The most slots that one write may skip, so that a stray index cannot exhaust the heap. */
  private static final int MAX_GAP = 1 << 24;

  private final TensorList slots;

  private TensorArray(TensorList slots) {
    this.slots = slots;
  }

  /** Returns an empty array, whose element shape is set by the first write. */
  public static TensorArray empty(DType dtype) {
    return empty(dtype, Shape.unknown());
  }

  /** Returns an empty array. What the shape leaves unknown is set by the first write. */
  public static TensorArray empty(DType dtype, Shape elementShape) {
    return new TensorArray(TensorList.of(List.of(), dtype, elementShape));
  }

  /**
   * Returns an array of these elements.
   *
   * @throws TensorException if their dtypes or shapes differ, or there are none to tell the dtype
   */
  public static TensorArray of(List<Tensor> elements) {
    if (elements.isEmpty()) {
      throw TensorErrors.emptyArrayNeedsDType();
    }
    return new TensorArray(TensorList.of(elements, null, elements.get(0).shape()));
  }

  /** Returns the dtype of the elements. */
  public DType dtype() {
    return slots.elementDType();
  }

  /** Returns the shape of the elements, which is fully known after the first write. */
  public Shape elementShape() {
    return slots.elementShape();
  }

  /** Returns the number of slots. */
  public int size() {
    return slots.size();
  }

  /** Returns the element in a slot, or zeros if the slot was skipped. */
  public Tensor read(int index) {
    return slots.get(index);
  }

  /**
   * Returns an array with this element in a slot, grown if the slot is past the end.
   *
   * @throws TensorException if the dtype or shape differs, or over 2^24 slots would be skipped
   */
  public TensorArray write(int index, Tensor element) {
    if (index < 0) {
      throw new IndexOutOfBoundsException(index);
    } else if (index - size() > MAX_GAP) {
      throw TensorErrors.gapTooLarge(index, size(), MAX_GAP);
    }
    slots.checkFits(element);
    TensorList shaped = size() == 0 ? TensorList.of(List.of(), dtype(), element.shape()) : slots;
    return new TensorArray(shaped.with(index, element));
  }

  /** Writes an element after the last; see {@link #write}. */
  public TensorArray append(Tensor element) {
    return write(size(), element);
  }

  /**
   * Copies the elements into one tensor, along a new first dimension.
   *
   * @throws TensorException if the array is empty and its element shape only partly known
   */
  public Tensor stack() {
    return slots.stack();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TensorArray that && slots.equals(that.slots);
  }

  @Override
  public int hashCode() {
    return slots.hashCode();
  }

  /** Returns one short line with the dtype, the size, the element shape and the first values. */
  @Override
  public String toString() {
    return Summary.of("array", slots);
  }
}
