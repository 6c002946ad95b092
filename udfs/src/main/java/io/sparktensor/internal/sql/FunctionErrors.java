package io.sparktensor.internal.sql;

import static java.util.stream.Collectors.joining;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.TensorException;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.types.DataType;

/** What is said about a function's arguments. The function's name is put in front of each. */
final class FunctionErrors {
  private FunctionErrors() {}

  static TensorException tooManyArguments(int count) {
    return new TensorException("There are too many arguments: " + count + ".");
  }

  static TensorException misplacedArgument(int number) {
    return new TensorException(
        "Argument " + number + " names no parameter, or one that is given already.");
  }

  static TensorException missing(Parameter parameter) {
    return new TensorException(
        "`" + parameter.name() + "` is required. Give " + parameter.kind().description + ".");
  }

  static TensorException wrongType(Parameter parameter, String found) {
    String fix =
        parameter.kind() == Parameter.Kind.TENSOR
            ? " Make a tensor of a value with to_tensor."
            : "";
    return new TensorException(
        "`%s` must be %s, not %s.%s"
            .formatted(parameter.name(), parameter.kind().description, found, fix));
  }

  static TensorException notConstant(Parameter parameter) {
    return new TensorException(
        "`%s` must be %s, the same for every row. Give a literal."
            .formatted(parameter.name(), parameter.kind().description));
  }

  static TensorException unknownChoice(
      Parameter parameter, String found, List<? extends Enum<?>> choices) {
    String names =
        choices.stream()
            .map(choice -> "'" + choice.name().toLowerCase(Locale.ROOT) + "'")
            .collect(joining(" or "));
    return new TensorException("`" + parameter.name() + "` is '" + found + "'. Use " + names + ".");
  }

  static TensorException nullElement(Parameter parameter, int position) {
    return new TensorException(
        "`" + parameter.name() + "` has a NULL at [" + position + "]. Remove it.");
  }

  static TensorException notUtf8(Parameter parameter) {
    return new TensorException(
        "`" + parameter.name() + "` has a string that is not UTF-8. Remove it, or use hex().");
  }

  static TensorException negativeSize(String name, int axis, long size) {
    return new TensorException(
        "`%s` has the negative size %s at [%s]. Give every dimension a size of 0 or more."
            .formatted(name, size, axis));
  }

  static TensorException notScalar(String name, DataType type) {
    return new TensorException("`" + name + "` must be a scalar, not " + type.sql() + ".");
  }

  static TensorException noRawBytes(DType dtype) {
    return new TensorException(
        "Raw bytes need a dtype of fixed width, a number or bool, not %s. Use to_tensor and from_tensor for strings."
            .formatted(dtype));
  }
}
