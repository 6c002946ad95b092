package io.sparktensor.benchmarks;

import org.apache.spark.sql.SparkSession;

/** What one contender does with an input. */
sealed interface Job permits SparkJob, PythonJob {

  /** Makes the files that the job reads. Runs in a JVM that is not measured. */
  default void prepare(SparkSession spark, Input input) {}
}
