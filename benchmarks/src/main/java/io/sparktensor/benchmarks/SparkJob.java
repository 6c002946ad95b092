package io.sparktensor.benchmarks;

import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A job that Spark runs. */
non-sealed interface SparkJob extends Job {

  /** Does what should not be measured, and returns what should. */
  Runnable setUp(SparkSession spark, Input input);

  /** The rows that the job gave, as columns of the input; empty if it keeps none. */
  Optional<Dataset<Row>> result(SparkSession spark, Input input);

  /** The size of the files that the job wrote. */
  default long bytesWritten(Input input) {
    return 0;
  }

  /** Has Spark make every row, and drops it. */
  static void consume(Dataset<Row> rows) {
    rows.write().format("noop").mode("append").save();
  }
}
