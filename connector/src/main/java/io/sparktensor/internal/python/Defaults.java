package io.sparktensor.internal.python;

import io.sparktensor.internal.vector.TypeId;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Tensor;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The options {@code default} and {@code default.<column>}. As with the data source's options, one
 * that names a struct applies to every leaf beneath it, and the most exact name wins.
 */
final class Defaults {
  private static final String BARE = "default";
  private static final String PREFIX = BARE + ".";

  private final boolean zero;
  private final Map<String, String> byOption = new TreeMap<>();

  /** Refuses a default that no column would use. */
  Defaults(Map<String, String> options, List<ParsedColumn> parsed) {
    options.forEach((key, value) -> byOption.put(key.toLowerCase(Locale.ROOT), value));
    String bare = byOption.get(BARE);
    zero = bare != null;
    if (bare != null && !bare.strip().equalsIgnoreCase("zero")) {
      throw ParserErrors.badBareDefault(bare);
    }
    byOption.keySet().removeIf(key -> !key.startsWith(PREFIX));

    Map<String, Set<List<String>>> spellings = new HashMap<>();
    parsed.stream()
        .filter(column -> column.shape() != null)
        .flatMap(Defaults::namesNearestFirst)
        .forEach(
            names -> spellings.computeIfAbsent(optionFor(names), o -> new HashSet<>()).add(names));
    for (String option : byOption.keySet()) {
      int matches = spellings.getOrDefault(option, Set.of()).size();
      if (matches != 1) {
        throw matches == 0
            ? ParserErrors.unusedDefault(option)
            : ParserErrors.ambiguousDefault(option);
      }
    }
  }

  /** The Python value for each element of a null row; null if such a row must fail the parse. */
  @Nullable String of(ParsedColumn column) {
    if (column.shape() == null) {
      return null;
    }
    return namesNearestFirst(column)
        .flatMap(names -> Stream.ofNullable(byOption.get(optionFor(names))))
        .findFirst()
        .map(text -> literal(text, column))
        .orElse(zero ? zeroOf(column.dtype()) : null);
  }

  static String zeroOf(DType dtype) {
    return switch (dtype.kind()) {
      case BOOL -> "False";
      case SIGNED, UNSIGNED -> "0";
      case FLOAT, COMPLEX -> Python.number(0);
      case STRING, OPAQUE -> Python.NO_BYTES;
    };
  }

  private static Stream<List<String>> namesNearestFirst(ParsedColumn column) {
    List<String> names = column.leaf().path().names();
    return IntStream.range(0, names.size()).mapToObj(cut -> names.subList(0, names.size() - cut));
  }

  private static String optionFor(List<String> names) {
    return PREFIX + String.join("/", names).toLowerCase(Locale.ROOT);
  }

  private static String literal(String text, ParsedColumn column) {
    DType dtype = column.dtype();
    try {
      if (column.leaf().path().element().is(TypeId.BOOLEAN) && dtype != DType.BOOL) {
        return parseBoolean(text) ? "1" : "0";
      }
      return switch (dtype.kind()) {
        case BOOL -> parseBoolean(text) ? "True" : "False";
        case SIGNED, UNSIGNED -> parseInteger(text, dtype).toString();
        case FLOAT, COMPLEX -> Python.number(parseReal(text, dtype));
        case STRING, OPAQUE -> Python.bytes(text);
      };
    } catch (IllegalArgumentException e) {
      throw ParserErrors.badDefault(column.leaf().key(), text, dtype);
    }
  }

  private static boolean parseBoolean(String text) {
    String word = text.strip().toLowerCase(Locale.ROOT);
    require(Set.of("true", "1", "false", "0").contains(word));
    return word.equals("true") || word.equals("1");
  }

  private static BigInteger parseInteger(String text, DType dtype) {
    BigInteger value = new BigInteger(text.strip());
    int bits = Byte.SIZE * dtype.byteWidth();
    require(
        dtype.kind() == DType.Kind.SIGNED
            ? value.bitLength() < bits
            : value.signum() >= 0 && value.bitLength() <= bits);
    return value;
  }

  /** Takes Java's spellings and Python's, and refuses a finite value that would become infinite. */
  private static double parseReal(String text, DType dtype) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "nan" -> Double.NaN;
      case "inf", "infinity" -> Double.POSITIVE_INFINITY;
      case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
      default -> {
        double value = Double.parseDouble(text);
        require(Double.isFinite(Tensor.of(value).cast(dtype).getDouble(0)));
        yield value;
      }
    };
  }

  private static void require(boolean holds) {
    if (!holds) {
      throw new IllegalArgumentException();
    }
  }
}
