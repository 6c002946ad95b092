package io.sparktensor.internal.python;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sparktensor.tensor.DType;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Python literals and expressions. Literals are ASCII, and fit on one line whatever they hold. */
final class Python {
  static final String NONE = "None";
  static final String NO_BYTES = "b\"\"";
  static final String INDENT = "    ";

  private Python() {}

  /** The text as it is in a file, where half of a surrogate pair has become a question mark. */
  static String string(String text) {
    return quoted(new String(text.getBytes(UTF_8), UTF_8).codePoints());
  }

  static String bytes(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return "b" + quoted(IntStream.range(0, bytes.length).map(i -> Byte.toUnsignedInt(bytes[i])));
  }

  private static String quoted(IntStream characters) {
    return characters.mapToObj(Python::escaped).collect(Collectors.joining("", "\"", "\""));
  }

  private static String escaped(int character) {
    if (character == '"' || character == '\\') {
      return "\\" + (char) character;
    } else if (character >= ' ' && character <= '~') {
      return Character.toString(character);
    }
    String format = character <= 0xff ? "\\x%02x" : character <= 0xffff ? "\\u%04x" : "\\U%08x";
    return String.format(Locale.ROOT, format, character);
  }

  static String number(double value) {
    return Double.isFinite(value) ? Double.toString(value) : call("float", "\"" + value + "\"");
  }

  static String dtype(DType dtype) {
    return "tf." + dtype;
  }

  static String list(Stream<?> elements) {
    return elements.map(Object::toString).collect(Collectors.joining(", ", "[", "]"));
  }

  static String call(String function, String... arguments) {
    return function + "(" + String.join(", ", arguments) + ")";
  }

  /** A dict with an entry on each line, whose values are expressions or further maps. */
  static String dict(Map<?, ?> entries, String indent) {
    if (entries.isEmpty()) {
      return "{}";
    }
    StringBuilder text = new StringBuilder("{\n");
    String inner = indent + INDENT;
    entries.forEach(
        (key, value) ->
            text.append(inner)
                .append(string(key.toString()))
                .append(": ")
                .append(value instanceof Map<?, ?> nested ? dict(nested, inner) : value)
                .append(",\n"));
    return text.append(indent).append('}').toString();
  }
}
