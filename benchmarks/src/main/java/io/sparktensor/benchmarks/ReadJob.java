package io.sparktensor.benchmarks;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Reads columns of the files that the contender's own writer makes; with none, counts the rows. */
record ReadJob(Storage storage, List<String> columns, boolean oneFile, boolean afterParquet)
    implements SparkJob {
  ReadJob(Storage storage, List<String> columns, boolean oneFile) {
    this(storage, columns, oneFile, false);
  }

  @Override
  public void prepare(SparkSession spark, Input input) {
    storage.writeIfMissing(
        () -> oneFile ? input.read(spark).coalesce(1) : input.read(spark), input);
  }

  @Override
  public Runnable setUp(SparkSession spark, Input input) {
    if (afterParquet) {
      SparkJob.consume(input.read(spark));
    }
    Dataset<Row> rows = read(spark, input);
    return columns.isEmpty() ? rows::count : () -> SparkJob.consume(rows);
  }

  @Override
  public Optional<Dataset<Row>> result(SparkSession spark, Input input) {
    return Optional.of(
        columns.contains("*") ? storage.unrounded(read(spark, input), input) : read(spark, input));
  }

  private Dataset<Row> read(SparkSession spark, Input input) {
    return storage
        .read(spark, input.read(spark).schema(), input)
        .selectExpr(columns.toArray(String[]::new));
  }
}
