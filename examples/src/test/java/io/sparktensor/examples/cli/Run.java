package io.sparktensor.examples.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** One run of {@code examples/run}, in this JVM. */
record Run(int status, String out, String err) {
  static Run of(Object... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        Main.commandLine()
            .setOut(new PrintWriter(out, /* autoFlush= */ true))
            .setErr(new PrintWriter(err, /* autoFlush= */ true))
            .execute(Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new));
    return new Run(status, out.toString(), err.toString());
  }

  static Dataset<Row> read(Path export) {
    return EmbeddedSpark.start().read().format("tfrecord").load(export.toString());
  }

  static List<String> json(Dataset<Row> table) {
    return table.collectAsList().stream().map(Row::json).toList();
  }

  Run assertSucceeded() {
    assertThat(status).as(err).isZero();
    return this;
  }

  void assertOneLineError(int expectedStatus, String... parts) {
    assertThat(err).hasLineCount(1).startsWith("error: ").contains(parts);
    assertThat(status).isEqualTo(expectedStatus);
  }
}
