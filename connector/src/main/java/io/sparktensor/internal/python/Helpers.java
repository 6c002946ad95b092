package io.sparktensor.internal.python;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The private functions and constants of a generated parser, which are kept in a Python file. */
final class Helpers {
  private static final String GAP = "\n\n\n";
  private static final String IMPORTS_END = "import tensorflow as tf\n\n";

  /**
   * A string literal, in which a column's name may look like a helper's, or else a helper's name.
   */
  private static final Pattern NAME = Pattern.compile("\"(?:[^\"\\\\\n]++|\\\\.)*+\"|\\b(_\\w+)");

  private static final List<String> PARTS = load();

  private Helpers() {}

  /** The helpers that some code uses, directly or not, each followed by two blank lines. */
  static String usedBy(String code) {
    Set<String> wanted = namesIn(code);
    StringBuilder text = new StringBuilder();
    for (int i = PARTS.size() - 1; i >= 0; i--) {
      Set<String> names = namesIn(PARTS.get(i));
      if (wanted.contains(names.iterator().next())) {
        wanted.addAll(names);
        text.insert(0, PARTS.get(i) + GAP);
      }
    }
    return text.toString();
  }

  /** In order, so that the first in a helper is its own. */
  private static Set<String> namesIn(String code) {
    Set<String> names = new LinkedHashSet<>();
    for (Matcher match = NAME.matcher(code); match.find(); ) {
      if (match.group(1) != null) {
        names.add(match.group(1));
      }
    }
    return names;
  }

  private static List<String> load() {
    try (InputStream file = Helpers.class.getResourceAsStream("helpers.py")) {
      String source =
          new String(Objects.requireNonNull(file).readAllBytes(), UTF_8).replace("\r", "");
      return List.of(
          source.substring(source.indexOf(IMPORTS_END) + IMPORTS_END.length()).strip().split(GAP));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
