package io.sparktensor.benchmarks;

import java.io.File;
import java.util.Arrays;
import java.util.Optional;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Scans the input's Parquet files and writes every row. */
record WriteJob(Storage storage) implements SparkJob {

  @Override
  public Runnable setUp(SparkSession spark, Input input) {
    FileUtil.fullyDelete(storage.folder(input).toFile());
    Dataset<Row> rows = input.read(spark);
    return () -> storage.write(rows, input);
  }

  @Override
  public Optional<Dataset<Row>> result(SparkSession spark, Input input) {
    return storage.format().equals(Storage.EMPTY.format())
        ? Optional.empty()
        : Optional.of(storage.read(spark, input.read(spark).schema(), input));
  }

  @Override
  public long bytesWritten(Input input) {
    File[] parts = storage.folder(input).toFile().listFiles((in, name) -> name.startsWith("part-"));
    return Arrays.stream(parts).mapToLong(File::length).sum();
  }
}
