package io.sparktensor.internal.layout;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.TensorException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.network.util.JavaUtils;

/** Parses the text of an option, or refuses it with the values that would do. */
final class OptionValues {
  private OptionValues() {}

  static <E extends Enum<E>> E choice(String option, String text, Class<E> choices) {
    List<E> all = List.of(choices.getEnumConstants());
    return all.stream()
        .filter(choice -> choice.toString().equalsIgnoreCase(text.strip()))
        .findFirst()
        .orElseThrow(
            () -> {
              String names = all.stream().map(E::toString).collect(Collectors.joining(", "));
              return LayoutErrors.badOption(option, text, "one of " + names);
            });
  }

  /** Whether the text is {@code yes}; it must be that or {@code no}. */
  static boolean either(String option, String text, String yes, String no) {
    if (!text.strip().equalsIgnoreCase(yes) && !text.strip().equalsIgnoreCase(no)) {
      throw LayoutErrors.badOption(option, text, yes + " or " + no);
    }
    return text.strip().equalsIgnoreCase(yes);
  }

  static boolean flag(String option, String text) {
    return either(option, text, "true", "false");
  }

  static int integer(String option, String text, int min, int max) {
    String expected = "a whole number from " + min + " to " + max;
    return parse(option, text, expected, Integer::valueOf, value -> value >= min && value <= max);
  }

  static double ratio(String option, String text) {
    String expected = "a number above 0, and at most 1";
    return parse(option, text, expected, Double::valueOf, value -> value > 0 && value <= 1);
  }

  static int byteSize(String option, String text) {
    String expected = "a size such as 512m, from 1 byte to 2 GiB - 1";
    return parse(
            option,
            text,
            expected,
            JavaUtils::byteStringAsBytes,
            n -> n > 0 && n <= Integer.MAX_VALUE)
        .intValue();
  }

  /** Sizes between commas, with or without brackets. */
  static List<Integer> shape(String option, String text) {
    String expected = "sizes of 1 or more, such as 768 or 28,28, with at most 2^28 elements in all";
    return parse(option, text, expected, OptionValues::sizes, LeafOptions::isValidShape);
  }

  private static List<Integer> sizes(String text) {
    String bare = text.replaceAll("^[\\[(]|,?\\s*[\\])]$", "");
    return bare.isBlank()
        ? List.of()
        : Arrays.stream(bare.split(",", -1)).map(size -> Integer.valueOf(size.strip())).toList();
  }

  static DType dtype(String option, String text) {
    try {
      return DType.parse(text.strip());
    } catch (TensorException e) {
      throw new TensorException("Option " + option + ": " + e.getMessage(), e);
    }
  }

  private static <T> T parse(
      String option, String text, String expected, Function<String, T> parser, Predicate<T> valid) {
    try {
      T value = parser.apply(text.strip());
      if (valid.test(value)) {
        return value;
      }
    } catch (IllegalArgumentException e) {
      throw LayoutErrors.badOption(option, text, expected);
    }
    throw LayoutErrors.badOption(option, text, expected);
  }
}
