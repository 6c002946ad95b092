package io.sparktensor.internal.columns;

import static java.util.stream.Collectors.joining;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.TensorException;
import java.util.Arrays;
import org.apache.spark.sql.types.DataType;

/** What is said when a Spark value cannot become a tensor, or a tensor a Spark value. */
public final class ColumnErrors {
  private static final String SCALAR_TYPES =
      "booleans, numbers, strings, binary, dates, timestamps, STRUCT<real, imag> of FLOAT or DOUBLE";

  private ColumnErrors() {}

  static TensorException unsupportedType(DataType type) {
    return new TensorException(
        "A tensor cannot hold "
            + type.sql()
            + ". Use "
            + SCALAR_TYPES
            + ", ML vectors or matrices, or arrays of these.");
  }

  static TensorException unreadableType(DataType type) {
    return new TensorException(
        "A tensor's elements cannot be read as "
            + type.sql()
            + ". Use "
            + SCALAR_TYPES
            + ", or arrays of these.");
  }

  static TensorException typeTooDeep(int rank) {
    return new TensorException(
        "A tensor has at most " + Shape.MAX_RANK + " dimensions, but the value has " + rank + ".");
  }

  static TensorException readOnlyDType(DType dtype) {
    return new TensorException(
        "The dtype "
            + dtype
            + " is only read and passed on. Choose a number, bool or string dtype.");
  }

  static TensorException noConversion(DataType type, DType dtype) {
    return new TensorException(
        "There is no conversion from "
            + type.sql()
            + " to "
            + dtype
            + ". CAST the value first, or choose another dtype.");
  }

  static TensorException outOfRange(Object value, DType dtype) {
    return new TensorException(
        "The value " + value + " does not fit " + dtype + ". Use a dtype that holds it.");
  }

  /** An array, such as "the value" or "the shape", has a null at this position. */
  public static TensorException nullElement(String what, int... position) {
    return new TensorException(
        "There is a NULL at "
            + path(position)
            + " of "
            + what
            + ". Replace it with coalesce, or remove it with array_compact.");
  }

  static TensorException nullPart(String part, int index) {
    return new TensorException(
        "There is a NULL in the "
            + part
            + " part of element "
            + index
            + " of the value. Replace it with coalesce.");
  }

  static TensorException unequalRows(int[] position, int length, long expected, int raggedRank) {
    String fix =
        raggedRank == 0
            ? "Use to_ragged for rows of unequal length."
            : "Raise the ragged rank, so that this dimension is ragged too.";
    return new TensorException(
        "The row at "
            + path(position)
            + " has length "
            + length
            + ", but those before it have length "
            + expected
            + ". "
            + fix);
  }

  static TensorException tooShallowForRagged(int rank) {
    return new TensorException(
        "A ragged tensor needs arrays nested at least 2 deep, but the value has depth "
            + rank
            + ". Use to_tensor.");
  }

  static TensorException badRaggedRank(int raggedRank, int rank) {
    return new TensorException(
        "The ragged rank of a value of depth "
            + rank
            + " must be from 1 to "
            + (rank - 1)
            + ", not "
            + raggedRank
            + ".");
  }

  static TensorException badSplitsDType(DType dtype) {
    return new TensorException("Row splits must be int32 or int64, not " + dtype + ".");
  }

  static TensorException inconsistentMlValue() {
    return new TensorException(
        "An ML vector or matrix has indices or values that do not fit its size.");
  }

  static TensorException rankDiffers(int rank, DataType type, int depth) {
    return new TensorException(
        "The tensor has rank "
            + rank
            + ", but "
            + type.sql()
            + " has depth "
            + depth
            + ". Use a type with one ARRAY for each dimension.");
  }

  static TensorException listNeedsArray(DataType type) {
    return new TensorException(
        "A tensor list reads as an outer array, for which "
            + type.sql()
            + " is not deep enough. Add an ARRAY to the type.");
  }

  static TensorException typeDoesNotHold(DataType type, DType dtype) {
    String fix =
        dtype == DType.VARIANT ? "Only ragged tensors and lists can be read." : readAs(dtype);
    return new TensorException(
        type.sql() + " does not hold " + dtype + " elements exactly. " + fix);
  }

  static TensorException valueDoesNotFit(Object value, DataType type, DType dtype) {
    return new TensorException(
        type.sql() + " does not hold the value " + value + " exactly. " + readAs(dtype));
  }

  static TensorException resourceIsScalar() {
    return new TensorException(
        "A resource can be read only if it is a scalar, and only as BINARY.");
  }

  static TensorException notUtf8(int index) {
    return new TensorException("Element " + index + " is not UTF-8 text. " + readAs(DType.STRING));
  }

  private static String readAs(DType dtype) {
    return "Read the elements as " + SparkTypes.holding(dtype).sql() + ".";
  }

  private static String path(int[] position) {
    return Arrays.stream(position).mapToObj(index -> "[" + index + "]").collect(joining());
  }
}
