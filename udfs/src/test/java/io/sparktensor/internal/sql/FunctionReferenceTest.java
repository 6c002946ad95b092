package io.sparktensor.internal.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.TensorFunctions;
import io.sparktensor.TestSpark;
import io.sparktensor.tensor.DType;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** The help, the reference page and the Column methods all agree with the function table. */
class FunctionReferenceTest {
  private static final SparkSession SPARK = TestSpark.newSession();
  private static final Path PAGE = Path.of("../docs/functions.md");
  private static final String MARKER_END = "-Dreference.write -->\n";

  @Test
  void thePageIsUpToDate() throws IOException {
    String page = Files.readString(PAGE);
    StringBuilder expected =
        new StringBuilder(page.substring(0, page.indexOf(MARKER_END) + MARKER_END.length()));
    for (FunctionTable.Family family : FunctionTable.FAMILIES) {
      expected.append("\n## ").append(family.title()).append('\n');
      family.functions().forEach(function -> expected.append(entry(function)));
    }
    if (System.getProperty("reference.write") != null) {
      Files.writeString(PAGE, expected);
    }
    assertThat(Files.readString(PAGE))
        .as("run with -Dreference.write to update it")
        .isEqualTo(expected.toString());
    assertThat(page)
        .contains(Arrays.stream(DType.values()).map(dtype -> "`" + dtype + "`").toList());
  }

  private static String entry(SqlFunction function) {
    String arguments =
        function.parameters().stream()
            .map(
                parameter ->
                    "`"
                        + parameter.name()
                        + "`: "
                        + parameter.kind().description.replaceAll("\\w+<.*?>", "`$0`"))
            .collect(joining("; "));
    String result = function.resultName().replaceAll("^[A-Z].*", "`$0`");
    String examples =
        function.examples().stream()
            .map(
                example ->
                    "\n```sql\nSELECT "
                        + example.sql()
                        + ";\n```\n```text\n"
                        + example.result()
                        + "\n```\n")
            .collect(joining());
    return "\n### %s\n\n`%s` returns %s.\n\n%s\n\n%s.\n%s"
        .formatted(
            function.name(), function.signature(), result, function.summary(), arguments, examples);
  }

  @Test
  void everyExampleGivesWhatItShows() {
    for (SqlFunction function : FunctionTable.all()) {
      assertThat(function.examples()).as(function.name()).isNotEmpty();
      for (SqlFunction.Example example : function.examples()) {
        // A path in an example starts at the project's root.
        String sql = example.sql().replace("'examples/", "'../examples/");
        Row row = SPARK.sql("SELECT CAST((" + sql + ") AS STRING)").first();
        assertThat(row.isNullAt(0) ? "NULL" : row.getString(0))
            .as(example.sql())
            .isEqualTo(example.result());
        assertThat(example.sql()).contains(function.name() + "(");
      }
    }
  }

  @Test
  void describeFunctionShowsTheHelp() {
    for (SqlFunction function : FunctionTable.all()) {
      String help =
          SPARK.sql("DESCRIBE FUNCTION EXTENDED " + function.name()).collectAsList().toString();
      assertThat(function.summary()).isNotBlank();
      assertThat(help)
          .contains(function.signature(), function.summary(), function.examples().get(0).sql());
    }
  }

  @Test
  void everyFunctionHasColumnMethodsThatPassTheirArgumentsInOrder()
      throws ReflectiveOperationException {
    Set<String> names = new TreeSet<>();
    for (Method method : TensorFunctions.class.getDeclaredMethods()) {
      if (Modifier.isPublic(method.getModifiers()) && method.getReturnType() == Column.class) {
        Class<?>[] types = method.getParameterTypes();
        Object[] arguments =
            IntStream.range(0, types.length).mapToObj(i -> sample(types[i], i)).toArray();
        String call = method.invoke(null, arguments).toString();
        assertThat(call).startsWith(method.getName() + "(");
        assertThat(call)
            .containsSubsequence(
                Arrays.stream(arguments)
                    .map(argument -> argument instanceof Column[] more ? more[0] : argument)
                    .map(argument -> argument instanceof Map ? "" : argument.toString())
                    .toList());
        names.add(method.getName());
      }
    }
    assertThat(names)
        .containsExactlyInAnyOrderElementsOf(
            FunctionTable.all().stream().map(SqlFunction::name).toList());
  }

  private static Object sample(Class<?> type, int position) {
    String name = "argument" + position;
    return Map.<Class<?>, Object>of(
            Column.class,
            new Column(name),
            String.class,
            name,
            Column[].class,
            new Column[] {new Column(name)},
            Integer.class,
            42,
            int.class,
            43,
            long.class,
            44L,
            double.class,
            position + 0.5,
            boolean.class,
            true,
            Map.class,
            Map.of())
        .get(type);
  }
}
