package io.sparktensor.tensor;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An immutable list of tensors of one dtype, as TensorFlow's {@code TensorList}. It shares its
 * elements. A list that TensorFlow reserved may have unset slots, which read as zeros.
 */
public final class TensorList implements TensorValue {
  /** The {@link #maxSize} of a list that may grow without bound. */
  public static final int UNBOUNDED = -1;

  /**
   * What {@link #pop} gives.
   *
   * @param list the list without its last element
   * @param element that element
   */
  public record Popped(TensorList list, Tensor element) {}

  private final DType elementDType;
  private final Shape elementShape;
  private final List<@Nullable Tensor> slots;
  private final int maxSize;

  /** The shape of the zeros in an unset slot, as far as the list and its elements tell it. */
  private final Shape unsetShape;

  private TensorList(DType dtype, Shape shape, List<@Nullable Tensor> slots, int maxSize) {
    this.elementDType = dtype;
    this.elementShape = shape;
    this.slots = slots;
    this.maxSize = maxSize;
    this.unsetShape = shape.isFullyDefined() ? shape : commonShape(slots);
  }

  /** Returns a list whose dtype and element shape come from its elements; see the other form. */
  public static TensorList of(List<Tensor> elements) {
    return of(elements, null, null);
  }

  /**
   * Returns a list of these elements.
   *
   * @param dtype null for the elements', or {@code variant} if there are none
   * @param elementShape null for the elements', or an unknown one if they differ or there are none
   * @throws TensorException if dtypes differ, or a given dtype or shape is not exactly the
   *     elements'
   */
  public static TensorList of(
      List<Tensor> elements, @Nullable DType dtype, @Nullable Shape elementShape) {
    List<@Nullable Tensor> slots = new ArrayList<>(List.copyOf(elements));
    for (Tensor element : elements) {
      if (elementShape != null && !elementShape.equals(element.shape())) {
        throw TensorErrors.wrongElementShape(element.shape(), elementShape);
      }
    }
    DType inferred = elements.isEmpty() ? DType.VARIANT : elements.get(0).dtype();
    return ofSlots(
        slots,
        dtype == null ? inferred : dtype,
        elementShape == null ? commonShape(slots) : elementShape,
        UNBOUNDED);
  }

  /**
   * Returns a list with everything that TensorFlow records of one.
   *
   * @param slots the elements, with null for an unset slot
   * @param maxSize the size past which appending is an error, or {@link #UNBOUNDED}
   * @throws TensorException if an element has another dtype, or a shape that is not compatible
   */
  public static TensorList ofSlots(
      List<? extends @Nullable Tensor> slots, DType dtype, Shape elementShape, int maxSize) {
    TensorList list = new TensorList(dtype, elementShape, new ArrayList<>(slots), maxSize);
    for (Tensor element : list.slots) {
      if (element != null) {
        list.checkFits(element);
      }
    }
    return list;
  }

  /**
   * Splits a tensor along its first dimension, into views.
   *
   * @throws TensorException if it is a scalar
   */
  public static TensorList fromTensor(Tensor tensor) {
    if (tensor.shape().rank() == 0) {
      throw TensorErrors.scalarHasNoRows();
    }
    long rows = tensor.shape().dim(0);
    if (rows > TensorBuilder.MAX_BYTES) {
      throw TensorErrors.tooManyRows(rows);
    }
    List<@Nullable Tensor> slots = new ArrayList<>();
    for (int i = 0; i < rows; i++) {
      slots.add(tensor.row(i));
    }
    return new TensorList(tensor.dtype(), tensor.shape().tail(), slots, UNBOUNDED);
  }

  private static Shape commonShape(List<@Nullable Tensor> slots) {
    List<Shape> shapes =
        slots.stream().filter(Objects::nonNull).map(Tensor::shape).distinct().limit(2).toList();
    return shapes.size() == 1 ? shapes.get(0) : Shape.unknown();
  }

  void checkFits(Tensor element) {
    if (element.dtype() != elementDType) {
      throw TensorErrors.mixedDTypes(elementDType, element.dtype());
    } else if (!elementShape.isCompatibleWith(element.shape())) {
      throw TensorErrors.wrongElementShape(element.shape(), elementShape);
    }
  }

  @Override
  public DType dtype() {
    return DType.VARIANT;
  }

  @Override
  public Shape shape() {
    return Shape.scalar();
  }

  /** Returns the dtype of the elements. */
  public DType elementDType() {
    return elementDType;
  }

  /** Returns what is known of the shape of every element. */
  public Shape elementShape() {
    return elementShape;
  }

  /** Returns the number of elements, unset slots included. */
  public int size() {
    return slots.size();
  }

  /** Returns the size past which appending is an error, or {@link #UNBOUNDED}. */
  public int maxSize() {
    return maxSize;
  }

  @Override
  public long byteSize() {
    int bytesEach = elementDType.isFixedWidth() ? elementDType.byteWidth() : Integer.BYTES;
    double zeros = unsetShape.isFullyDefined() ? (double) unsetShape.numElements() * bytesEach : 0;
    // Summed as doubles, which are exact for any real size, and end at Long.MAX_VALUE for a false
    // one.
    return (long)
        slots.stream().mapToDouble(slot -> slot == null ? zeros : (double) slot.byteSize()).sum();
  }

  /** Returns whether a slot holds an element. */
  public boolean isSet(int index) {
    return slots.get(index) != null;
  }

  /**
   * Returns an element, or zeros for an unset slot.
   *
   * @throws TensorException if the slot is unset, and neither the list nor its elements tell a
   *     shape
   */
  public Tensor get(int index) {
    return orZeros(slots.get(index), unsetShape);
  }

  /**
   * Returns a longer list. An empty list takes on the tensor's dtype and shape.
   *
   * @throws TensorException if the list is full, or the dtype or shape does not fit
   */
  public TensorList append(Tensor element) {
    if (maxSize != UNBOUNDED && size() >= maxSize) {
      throw TensorErrors.listIsFull(maxSize);
    }
    return slots.isEmpty()
        ? new TensorList(element.dtype(), element.shape(), slots, maxSize).with(0, element)
        : with(size(), element);
  }

  /** Returns a list with one slot set, and any gap before it unset. */
  TensorList with(int index, Tensor element) {
    checkFits(element);
    List<@Nullable Tensor> changed = new ArrayList<>(slots);
    changed.addAll(Collections.nCopies(Math.max(index + 1 - size(), 0), null));
    changed.set(index, element);
    return new TensorList(elementDType, elementShape, changed, maxSize);
  }

  /**
   * Removes the last element.
   *
   * @throws TensorException if the list is empty, or the slot is unset and the shape partly known
   */
  public Popped pop() {
    if (slots.isEmpty()) {
      throw TensorErrors.listIsEmpty();
    }
    List<@Nullable Tensor> rest = new ArrayList<>(slots);
    Tensor last = orZeros(rest.remove(size() - 1), elementShape);
    return new Popped(new TensorList(elementDType, elementShape, rest, maxSize), last);
  }

  /**
   * Copies the elements into one tensor, along a new first dimension.
   *
   * @throws TensorException if their shapes differ, or nothing tells the shape
   */
  public Tensor stack() {
    if (!unsetShape.isFullyDefined()) {
      throw slots.stream().anyMatch(Objects::nonNull)
          ? TensorErrors.cannotStackMixedShapes()
          : TensorErrors.noElementShape(elementShape);
    }
    TensorBuilder stacked = new TensorBuilder(elementDType, unsetShape.prepend(size()));
    for (int i = 0; i < size(); i++) {
      Tensor element = get(i);
      stacked.append(element, 0, element.size());
    }
    return stacked.build();
  }

  private Tensor orZeros(@Nullable Tensor slot, Shape shape) {
    if (slot == null && !shape.isFullyDefined()) {
      throw TensorErrors.noElementShape(elementShape);
    }
    return slot == null ? Tensor.zeros(elementDType, shape) : slot;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TensorList that
        && elementDType == that.elementDType
        && elementShape.equals(that.elementShape)
        && maxSize == that.maxSize
        && slots.equals(that.slots);
  }

  @Override
  public int hashCode() {
    return Objects.hash(elementDType.number(), elementShape, maxSize, slots);
  }

  /** Returns one short line with the dtype, the size, the element shape and the first values. */
  @Override
  public String toString() {
    return Summary.of("list", this);
  }
}
