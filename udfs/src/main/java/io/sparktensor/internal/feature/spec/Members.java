package io.sparktensor.internal.feature.spec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.sparktensor.internal.feature.FeatureErrors;
import io.sparktensor.internal.feature.TextRules;
import io.sparktensor.internal.feature.Token;
import io.sparktensor.tensor.TensorException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the members of one feature in a spec, or the options of a function, which are all text. A
 * member that is null counts as left out. Each default that is used is written back, so a stored
 * spec depends on none.
 */
public final class Members {
  private static final Set<String> INFINITIES = Set.of("Infinity", "-Infinity");

  private final ObjectNode json;
  private final boolean areOptions;

  private Members(ObjectNode json, boolean areOptions) {
    this.json = json;
    this.areOptions = areOptions;
  }

  static Members of(JsonNode json) {
    if (json instanceof ObjectNode object) {
      return new Members(object, /* areOptions= */ false);
    }
    throw SpecErrors.notAFeature(json);
  }

  /** Returns a function's options, which may have only these keys. */
  public static Members ofOptions(Map<String, String> options, String... keys) {
    Members members = new Members((ObjectNode) Json.of(options), /* areOptions= */ true);
    members.allowOnly(List.of(keys));
    return members;
  }

  void allowOnly(List<String> keys) {
    json.fieldNames()
        .forEachRemaining(
            key -> {
              if (!keys.contains(key)) {
                throw FeatureErrors.unknownKey(key, keys);
              }
            });
  }

  boolean has(String key) {
    return json.hasNonNull(key);
  }

  boolean isList(String key) {
    return json.path(key).isArray();
  }

  /** Returns a member that is required, unless it has a default. */
  private JsonNode get(String key, @Nullable Object byDefault) {
    if (!has(key)) {
      if (byDefault == null) {
        throw SpecErrors.missing(key);
      }
      json.set(key, Json.of(byDefault));
    }
    return json.get(key);
  }

  long integer(String key) {
    return toInteger(key, get(key, null));
  }

  public long integer(String key, long byDefault) {
    return toInteger(key, get(key, byDefault));
  }

  double number(String key) {
    return toNumber(key, get(key, null));
  }

  String text(String key, @Nullable String byDefault) {
    return toText(key, get(key, byDefault));
  }

  /** Returns the choice that a member names in lower case. */
  <E extends Enum<E>> E choice(String key, Class<E> type, @Nullable E byDefault) {
    String name = text(key, byDefault == null ? null : nameOf(byDefault));
    List<E> choices = List.of(type.getEnumConstants());
    List<String> names = choices.stream().map(Members::nameOf).toList();
    if (!names.contains(name)) {
      throw FeatureErrors.wrongValue(key, name, "one of " + String.join(", ", names));
    }
    return choices.get(names.indexOf(name));
  }

  static String nameOf(Enum<?> choice) {
    return choice.name().toLowerCase(Locale.ROOT);
  }

  /** Returns a String, a Long or a Double, as it was written. */
  @Nullable Object constant(String key) {
    return has(key) ? toConstant(key, json.get(key)) : null;
  }

  /** Returns an option that is a token of the input's kind. */
  public @Nullable Object token(String key, Token.Kind kind) {
    return has(key) && kind == Token.Kind.INTEGER ? (Object) integer(key) : constant(key);
  }

  List<Object> constants(String key) {
    return list(key, Members::toConstant);
  }

  List<String> texts(String key) {
    return list(key, Members::toText);
  }

  List<Double> numbers(String key) {
    return list(key, Members::toNumber);
  }

  /** Returns the keys of SipHash, or none. */
  public List<Long> salt() {
    return has("salt") ? integers("salt") : List.of();
  }

  public TextRules textRules() {
    for (String key : List.of("standardize", "split")) {
      if (json.path(key).isNull()) {
        json.put(key, "none"); // For these two, Keras's None is not the default.
      }
    }
    JsonNode ngrams = get("ngrams", 1);
    boolean areWidths = ngrams.isArray() || ngrams.asText().contains(",");
    return new TextRules(
        choice(
            "standardize",
            TextRules.Standardize.class,
            TextRules.Standardize.LOWER_AND_STRIP_PUNCTUATION),
        choice("split", TextRules.Split.class, TextRules.Split.WHITESPACE),
        areWidths ? integers("ngrams") : TextRules.upTo(integer("ngrams")));
  }

  /** Takes one integer or a list, which in an option has commas between them. */
  private List<Long> integers(String key) {
    if (isList(key)) {
      List<Long> values = list(key, this::toInteger);
      if (values.isEmpty()) {
        throw wrong(key, json.get(key), "an integer, or a list of integers");
      }
      return values;
    }
    JsonNode value = json.get(key);
    Stream<JsonNode> parts =
        areOptions
            ? Arrays.stream(value.asText().split("(?<=\\d)\\s*,")).map(TextNode::new)
            : Stream.of(value);
    return parts.map(part -> toInteger(key, part)).toList();
  }

  private <T> List<T> list(String key, BiFunction<String, JsonNode, T> convert) {
    JsonNode array = get(key, null);
    if (!array.isArray()) {
      throw wrong(key, array, "a list");
    }
    List<T> values = new ArrayList<>();
    array.forEach(element -> values.add(convert.apply(key + "[" + values.size() + "]", element)));
    return values;
  }

  private long toInteger(String key, JsonNode value) {
    if (isLong(value)) {
      return value.longValue();
    } else if (areOptions) {
      try {
        return Long.parseLong(value.asText().strip());
      } catch (NumberFormatException e) {
        throw wrong(key, value, "an integer of 64 bits");
      }
    }
    throw wrong(key, value, "an integer of 64 bits");
  }

  private static double toNumber(String key, JsonNode value) {
    if (!value.isNumber() && !INFINITIES.contains(value.asText())) {
      throw wrong(key, value, "a number");
    }
    return value.asDouble();
  }

  private static String toText(String key, JsonNode value) {
    if (!value.isTextual() || !UTF_8.newEncoder().canEncode(value.textValue())) {
      throw wrong(key, value, "a string of Unicode characters");
    }
    return value.textValue();
  }

  private static Object toConstant(String key, JsonNode value) {
    if (value.isTextual()) {
      return toText(key, value);
    } else if (isLong(value)) {
      return value.longValue();
    } else if (value.isNumber() && Double.isFinite(value.doubleValue())) {
      return value.doubleValue();
    }
    throw wrong(key, value, "a string or a finite number");
  }

  private static boolean isLong(JsonNode value) {
    return value.isIntegralNumber() && value.canConvertToLong();
  }

  private static TensorException wrong(String key, JsonNode found, String wanted) {
    return FeatureErrors.wrongValue(key, found, wanted);
  }
}
