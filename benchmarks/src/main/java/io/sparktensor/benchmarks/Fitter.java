package io.sparktensor.benchmarks;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** One way to fit {@link CtrFeatures}. */
interface Fitter {
  /** What was fitted. */
  interface Model {
    /** Returns the encoded table, in which an index has the name of its input. */
    Dataset<Row> encode(Dataset<Row> table);

    /** Returns a lookup's tokens by index, as text. */
    List<String> vocabulary(String column);
  }

  /** Makes the files that {@link #table} reads. */
  default void prepare(SparkSession spark, Input input) {}

  Dataset<Row> table(SparkSession spark, Input input);

  Model fit(Dataset<Row> table);
}
