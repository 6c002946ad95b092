package io.sparktensor.internal.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sparktensor.TestSpark;
import io.sparktensor.internal.spark.SparkCompat;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Cases that are run in one query, over one row of input.
 *
 * @param input the row, which has the columns that the cases name
 */
public record ConformanceBatch(Dataset<Row> input, List<ConformanceCase> cases) {
  /** Few enough to stay under the 100 fields beyond which Spark generates no whole-stage code. */
  private static final int SIZE = 40;

  /** Returns batches that keep their arguments as literals. */
  public static List<ConformanceBatch> ofLiterals(SparkSession spark, List<ConformanceCase> cases) {
    return IntStream.iterate(0, start -> start < cases.size(), start -> start + SIZE)
        .mapToObj(
            start ->
                new ConformanceBatch(
                    spark.range(1).toDF(),
                    cases.subList(start, Math.min(start + SIZE, cases.size()))))
        .toList();
  }

  /** Returns batches that read their arguments from Parquet files, written into a folder. */
  public static List<ConformanceBatch> ofParquet(
      SparkSession spark, List<ConformanceCase> cases, Path folder) {
    spark.conf().set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
    spark.conf().set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED");
    List<ConformanceBatch> batches = new ArrayList<>();
    for (ConformanceBatch literals : ofLiterals(spark, cases)) {
      List<String> columns = new ArrayList<>(List.of("id"));
      List<ConformanceCase> lifted =
          literals.cases.stream().map(one -> one.overColumns(columns)).toList();
      Dataset<Row> row = literals.input.selectExpr(columns.toArray(String[]::new));
      String path = folder.resolve("batch-" + batches.size()).toString();
      row.write().parquet(path);
      batches.add(new ConformanceBatch(spark.read().schema(row.schema()).parquet(path), lifted));
    }
    return batches;
  }

  /** Runs the cases, and returns a line for each that fails. */
  public List<String> failures() {
    List<String> failures = new ArrayList<>();
    checkResults(cases.stream().filter(one -> !one.isRefused()).toList(), failures);
    for (ConformanceCase one : cases.stream().filter(ConformanceCase::isRefused).toList()) {
      Throwable failure = catchThrowable(() -> input.selectExpr(one.sql()).collectAsList());
      if (TestSpark.refusalIn(failure) == null) {
        failures.add(one.id() + " should be refused, but gave " + failure);
      }
    }
    return failures;
  }

  private void checkResults(List<ConformanceCase> some, List<String> failures) {
    if (some.isEmpty()) {
      return;
    }
    String[] pairs =
        some.stream().flatMap(one -> Stream.of(one.sql(), one.expected())).toArray(String[]::new);
    Row row;
    try {
      row = input.selectExpr(pairs).collectAsList().get(0);
    } catch (Exception failure) {
      if (some.size() == 1) {
        failures.add(some.get(0).id() + " failed with " + failure);
      } else {
        some.forEach(one -> checkResults(List.of(one), failures));
      }
      return;
    }
    for (int i = 0; i < some.size(); i++) {
      String actual = describe(row, 2 * i);
      String expected = describe(row, 2 * i + 1);
      if (!actual.equals(expected)) {
        failures.add(some.get(i).id() + " gave " + actual + ", not " + expected);
      }
    }
  }

  /** Returns a result's type, nullability aside, and its value. */
  private static String describe(Row row, int column) {
    return row.schema().fields()[column].dataType().catalogString()
        + " "
        + describe(row.get(column));
  }

  private static String describe(Object value) {
    if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    } else if (value instanceof Row struct) {
      return IntStream.range(0, struct.size())
          .mapToObj(i -> describe(struct.get(i)))
          .collect(joining(", ", "{", "}"));
    } else if (value instanceof scala.collection.Seq) {
      return SparkCompat.list(value).stream()
          .map(ConformanceBatch::describe)
          .collect(joining(", ", "[", "]"));
    }
    return value instanceof String ? "'" + value + "'" : String.valueOf(value);
  }
}
