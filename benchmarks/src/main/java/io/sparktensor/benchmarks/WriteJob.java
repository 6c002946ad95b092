package io.sparktensor.benchmarks;

import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Scans the input's Parquet files and writes every row, which a filter, if any, must keep. */
record WriteJob(Storage storage, @Nullable String filter) implements SparkJob {
  WriteJob(Storage storage) {
    this(storage, null);
  }

  @Override
  public Runnable setUp(SparkSession spark, Input input) {
    storage.clear(input);
    Dataset<Row> rows = filter == null ? input.read(spark) : input.read(spark).where(filter);
    return () -> storage.write(rows, input);
  }

  @Override
  public Optional<Dataset<Row>> result(SparkSession spark, Input input) {
    return storage.format().equals(Storage.EMPTY.format())
        ? Optional.empty()
        : Optional.of(
            storage.unrounded(storage.read(spark, input.read(spark).schema(), input), input));
  }

  @Override
  public long bytesWritten(Input input) {
    return storage.size(input);
  }
}
