package io.sparktensor.tensor;

import java.util.Arrays;
import java.util.List;

/** What the tensor classes say when they refuse something. */
final class TensorErrors {
  private static final int FIRST_NARROW_DTYPE = 24;
  private static final List<String> NARROW_DTYPES =
      List.of(
          "float8_e5m2",
          "float8_e4m3fn",
          "float8_e4m3fnuz",
          "float8_e4m3b11fnuz",
          "float8_e5m2fnuz",
          "int4",
          "uint4");
  private static final int REFERENCE_OFFSET = 100;

  private TensorErrors() {}

  static TensorException unknownDType(String name) {
    return new TensorException(
        "The dtype '%s' is not supported. Use one of %s."
            .formatted(name, Arrays.toString(DType.values())));
  }

  static TensorException unsupportedDType(int number) {
    if (number == 0) {
      return new TensorException(
          "The tensor has no dtype. Check that the bytes are a serialized TensorProto.");
    }
    int narrow = number - FIRST_NARROW_DTYPE;
    String name =
        narrow >= 0 && narrow < NARROW_DTYPES.size()
            ? NARROW_DTYPES.get(narrow)
            : Arrays.stream(DType.values())
                .filter(dtype -> dtype.number() + REFERENCE_OFFSET == number)
                .map(dtype -> dtype + "_ref")
                .findFirst()
                .orElse("unknown");
    return new TensorException(
        "The dtype %s (number %s) is not supported. Cast the tensor to one of %s where it is written."
            .formatted(name, number, Arrays.toString(DType.values())));
  }

  static TensorException rankTooHigh(int rank) {
    return new TensorException(
        "A tensor has at most " + Shape.MAX_RANK + " dimensions, but this has " + rank + ".");
  }

  static TensorException negativeDimension(long[] dims) {
    return new TensorException("The shape " + Arrays.toString(dims) + " has a negative dimension.");
  }

  static TensorException shapeOverflows(long[] dims) {
    return new TensorException(
        "The shape " + Arrays.toString(dims) + " overflows: it has more than 2^63 - 1 elements.");
  }

  static TensorException partlyKnown(Shape shape) {
    return new TensorException(
        "The shape " + shape + " is only partly known. Give every dimension a size of 0 or more.");
  }

  static TensorException notIndexDType(String what, DType dtype) {
    return new TensorException(what + " must be int32 or int64, not " + dtype + ".");
  }

  static TensorException tooLarge(DType dtype, Shape shape) {
    return new TensorException(
        "A tensor of %s and shape %s would take 2 GiB or more. Split it into smaller tensors."
            .formatted(dtype, shape));
  }

  static TensorException tooManyRows(long rows) {
    return new TensorException("A list cannot hold " + rows + " rows.");
  }

  static TensorException notScalar(String what, Shape shape) {
    return new TensorException(what + " must be a scalar, but has shape " + shape + ".");
  }

  static TensorException scalarHasNoRows() {
    return new TensorException("A scalar has no first dimension. Reshape it to [1] first.");
  }

  static TensorException wrongElementType(DType dtype, String wanted) {
    return new TensorException("Elements of " + dtype + " are not " + wanted + ".");
  }

  static TensorException bytesDoNotFit(int byteCount, DType dtype, Shape shape) {
    return new TensorException(
        "%s bytes do not make a tensor of %s and shape %s, whose elements take %s each."
            .formatted(byteCount, dtype, shape, dtype.byteWidth()));
  }

  static TensorException notBoolean(int value, int index) {
    return new TensorException("A bool is 0 or 1, but element " + index + " is " + value + ".");
  }

  static TensorException badOffsets(Shape shape, int byteCount) {
    return new TensorException(
        "Strings of shape %s need one offset each and one more, rising from 0 to %s."
            .formatted(shape, byteCount));
  }

  static IllegalStateException leaseClosed() {
    return new IllegalStateException(
        "The memory that this tensor shares has been closed. Call copy() before closing it.");
  }

  static TensorException noConversion(DType from, DType to) {
    return new TensorException(
        "There is no conversion from %s to %s. Convert the values yourself first."
            .formatted(from, to));
  }

  static TensorException outOfRange(Object value, DType dtype) {
    return new TensorException(
        "The value " + value + " does not fit " + dtype + ". Use a dtype that holds it.");
  }

  static TensorException tensorHasOtherDType(DType actual, DType wanted) {
    return new TensorException(
        "The value is already a tensor of %s, not %s. Convert it with cast()."
            .formatted(actual, wanted));
  }

  static TensorException nullElement(List<Integer> position) {
    return new TensorException(
        "The value has a null at " + position + ", which a tensor cannot hold.");
  }

  static TensorException unequalRows(List<Integer> position) {
    return new TensorException(
        "The row at %s differs in length or depth from those before it. Use a RaggedTensorValue for rows of unequal length."
            .formatted(position));
  }

  static TensorException unsupportedJavaType(Class<?> type) {
    return new TensorException(
        "A tensor cannot hold a %s. Use booleans, numbers, Strings or ByteBuffers, in arrays or lists."
            .formatted(type.getName()));
  }

  static TensorException loneSurrogate(Throwable cause) {
    return new TensorException(
        "A string has half a surrogate pair, which UTF-8 cannot hold. Give its bytes as a ByteBuffer.",
        cause);
  }

  static TensorException mixedDTypes(DType expected, DType found) {
    return new TensorException(
        "All elements must have one dtype, " + expected + ", but one is " + found + ".");
  }

  static TensorException neitherOneNorAll(int count, Shape shape) {
    return new TensorException(
        "A constant of shape %s needs %s elements, or one to repeat, but the value has %s."
            .formatted(shape, shape.numElements(), count));
  }

  static TensorException tooManyElements(int count, Shape shape) {
    return new TensorException(
        "A constant of shape %s takes at most %s elements, but the value has %s."
            .formatted(shape, shape.numElements(), count));
  }

  static TensorException shapeNotVerified(Shape actual, Shape wanted) {
    return new TensorException(
        "The value has shape " + actual + ", but the shape to verify is " + wanted + ".");
  }

  static TensorException cannotReshape(Shape source, Shape target) {
    return new TensorException(
        "The %s elements of shape %s do not fit shape %s."
            .formatted(source.numElements(), source, Arrays.toString(target.dims())));
  }

  static TensorException severalUnknownDimensions(long[] dims) {
    return new TensorException(
        "Only one dimension can be -1, but the shape is " + Arrays.toString(dims) + ".");
  }

  static TensorException valuesHaveNoRows() {
    return new TensorException(
        "The values of a ragged tensor must be a dense tensor of rank 1 or more, or a ragged one.");
  }

  static TensorException badSplits(String rule, Object found) {
    return new TensorException("Row splits " + rule + ", but found " + found + ".");
  }

  static TensorException cannotPad(Shape ragged, Shape wanted, String reason) {
    return new TensorException(
        "A ragged tensor of shape %s cannot be padded to %s: %s."
            .formatted(ragged, wanted, reason));
  }

  static TensorException wrongElementShape(Shape found, Shape expected) {
    return new TensorException(
        "An element has shape " + found + ", but the element shape is " + expected + ".");
  }

  static TensorException listIsFull(int maxSize) {
    return new TensorException(
        "The list is full: it was made to hold at most " + maxSize + " elements.");
  }

  static TensorException listIsEmpty() {
    return new TensorException(
        "The list is empty, so there is nothing to pop. Check its length first.");
  }

  static TensorException cannotStackMixedShapes() {
    return new TensorException(
        "The elements differ in shape, so they cannot be stacked. Read them one by one.");
  }

  static TensorException noElementShape(Shape elementShape) {
    return new TensorException(
        "No element is set, and the element shape %s is only partly known. Create the list with a full element shape."
            .formatted(elementShape));
  }

  static TensorException emptyArrayNeedsDType() {
    return new TensorException(
        "An empty TensorArray must be told its dtype. Use TensorArray.empty(dtype).");
  }

  static TensorException gapTooLarge(int index, int size, int maxGap) {
    return new TensorException(
        "Writing slot %s of an array of %s would skip more than %s slots."
            .formatted(index, size, maxGap));
  }
}
