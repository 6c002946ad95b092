package io.sparktensor.internal.options;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The text of the options, by keys that ignore case. */
final class GivenOptions {
  private final Map<String, String> lowerCase = new HashMap<>();

  /** Takes the option's name and its text. */
  interface Parser<T> {
    T parse(String option, String text);
  }

  GivenOptions(Map<String, String> options) {
    options.forEach(
        (key, value) -> {
          if (value != null) {
            lowerCase.put(key.toLowerCase(Locale.ROOT), value);
          }
        });
  }

  <T> @Nullable T find(String option, Parser<T> parser) {
    String text = lowerCase.get(option.toLowerCase(Locale.ROOT));
    return text == null ? null : parser.parse(option, text);
  }

  <T> T get(String option, T fallback, Parser<T> parser) {
    return Objects.requireNonNullElse(find(option, parser), fallback);
  }

  /** The values of the keys {@code option.<column>}, by column in lower case. */
  <T> Map<String, T> byColumn(String option, Parser<T> parser) {
    String prefix = option.toLowerCase(Locale.ROOT) + ".";
    Map<String, T> values = new TreeMap<>();
    lowerCase.forEach(
        (key, text) -> {
          if (key.startsWith(prefix)) {
            String column = key.substring(prefix.length());
            values.put(column, parser.parse(option + "." + column, text));
          }
        });
    return values;
  }
}
