package io.sparktensor.examples;

import io.sparktensor.TensorFunctions;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/**
 * Exports sensor readings as they arrive in a folder. Run it again, and it goes on from its
 * checkpoint: each reading is exported once.
 */
public final class StreamingExport {
  private StreamingExport() {}

  /** Takes a folder, in which it keeps {@code incoming}, {@code export} and {@code checkpoint}. */
  public static void main(String[] args) throws StreamingQueryException, TimeoutException {
    try (SparkSession spark = SparkSession.builder().appName("StreamingExport").getOrCreate()) {
      run(spark, args[0]);
    }
  }

  /** Lets three more readings arrive, and exports all that are new. */
  public static void run(SparkSession spark, String folder)
      throws StreamingQueryException, TimeoutException {
    TensorFunctions.register(spark);
    spark
        .sql("SELECT id AS sensor, array(id, id + 0.5, id + 1) AS samples FROM range(3)")
        .write()
        .mode("append")
        .json(folder + "/incoming");

    Dataset<Row> readings =
        spark.readStream().schema("sensor INT, samples ARRAY<FLOAT>").json(folder + "/incoming");

    readings
        .selectExpr("sensor", "to_tensor(samples, 'float16') AS samples")
        .writeStream()
        .format("tfrecord")
        .option("checkpointLocation", folder + "/checkpoint")
        // Without this trigger, the query keeps running and exports files as they come.
        .trigger(Trigger.AvailableNow())
        .start(folder + "/export")
        .awaitTermination();

    spark
        .read()
        .format("tfrecord")
        .load(folder + "/export")
        .selectExpr("sensor", "tensor_show(samples)")
        .show(false);
  }
}
