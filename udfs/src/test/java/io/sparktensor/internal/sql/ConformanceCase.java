package io.sparktensor.internal.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An expression and what it must give.
 *
 * @param expected an expression with the result's value, or null if the input must be refused
 */
public record ConformanceCase(String id, String sql, String expected) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern CALL = Pattern.compile("(?s)(\\w+)\\((.*)\\)(\\.\\w+)?");

  /** Returns the cases in the files whose names, without {@code .jsonl}, pass a test. */
  public static List<ConformanceCase> load(Predicate<String> area) {
    Path folder = Path.of(System.getProperty("conformance.dir", "src/test/resources/conformance"));
    List<ConformanceCase> cases = new ArrayList<>();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.sorted().toList()) {
        String name = file.getFileName().toString();
        if (name.endsWith(".jsonl") && area.test(name.replace(".jsonl", ""))) {
          for (String line : Files.readAllLines(file)) {
            cases.add(parse(JSON.readTree(line)));
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return cases;
  }

  private static ConformanceCase parse(JsonNode json) {
    String expected =
        json.has("hex") ? "X'" + json.get("hex").asText() + "'" : json.path("equals").textValue();
    return new ConformanceCase(json.get("id").asText(), json.get("sql").asText(), expected);
  }

  /** Returns whether the input must be refused. */
  public boolean isRefused() {
    return expected == null;
  }

  /**
   * Returns this case with a column in place of each argument that may differ by row.
   *
   * @param columns is given what to select for each, as {@code expression AS name}
   */
  public ConformanceCase overColumns(List<String> columns) {
    return new ConformanceCase(id, lift(sql, columns), expected);
  }

  private static String lift(String sql, List<String> columns) {
    Matcher call = CALL.matcher(sql);
    Optional<SqlFunction> function =
        FunctionTable.all().stream()
            .filter(f -> call.matches() && f.name().equals(call.group(1)))
            .findFirst();
    if (function.isEmpty()) {
      String name = "c" + columns.size();
      columns.add(sql + " AS " + name);
      return name;
    }
    List<String> arguments = splitArguments(call.group(2));
    for (int i = 0; i < arguments.size(); i++) {
      // Parquet has no type for an untyped NULL or an untyped empty array.
      boolean untyped = List.of("NULL", "array()").contains(arguments.get(i));
      if (!untyped && !function.get().parameter(i).kind().isConstant) {
        arguments.set(i, lift(arguments.get(i), columns));
      }
    }
    return call.group(1)
        + "("
        + String.join(", ", arguments)
        + ")"
        + Objects.toString(call.group(3), "");
  }

  private static List<String> splitArguments(String text) {
    List<String> arguments = new ArrayList<>();
    boolean quoted = false;
    int depth = 0;
    int start = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '\\') {
        i++;
      } else if (c == '\'') {
        quoted = !quoted;
      } else if (!quoted && (c == '(' || c == ')')) {
        depth += c == '(' ? 1 : -1;
      } else if (!quoted && depth == 0 && c == ',') {
        arguments.add(text.substring(start, i).strip());
        start = i + 1;
      }
    }
    arguments.add(text.substring(start).strip());
    return arguments;
  }
}
