package io.sparktensor.examples;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.log1p;

import io.sparktensor.TensorFunctions;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Encodes a table of customers as dense and ragged tensors, and exports it for training. */
public final class BatchFeatures {
  private static final String CUSTOMERS =
      """
      SELECT * FROM VALUES
        (1, 25, 0.0, array(array(11, 12), array(13)), false),
        (2, 50, 99.0, array(array(14)), true),
        (3, 75, 9.0, array(array(11), array(), array(15, 16, 17)), false)
        AS customers(id, age, spent, baskets, churned)""";

  private BatchFeatures() {}

  /** Takes the folder to write. */
  public static void main(String[] args) {
    try (SparkSession spark = SparkSession.builder().appName("BatchFeatures").getOrCreate()) {
      run(spark, args[0]);
    }
  }

  /** Writes one Example for each customer. */
  public static void run(SparkSession spark, String output) {
    TensorFunctions.register(spark);
    Dataset<Row> customers = spark.sql(CUSTOMERS);

    Dataset<Row> features =
        customers.select(
            col("id"),
            TensorFunctions.to_tensor(array(col("age").divide(100), log1p("spent")), "float32")
                .as("profile"),
            TensorFunctions.to_ragged(col("baskets")).as("baskets"),
            col("churned").as("label"));

    features
        .write()
        .format("tfrecord")
        .option("compression", "gzip")
        // Tells the trainer's parser that these bytes are a tensor, and of which dtype.
        .option("encoding.profile", "serialized")
        .option("dtype.profile", "float32")
        .save(output);

    spark
        .read()
        .format("tfrecord")
        .load(output)
        .selectExpr("id", "tensor_show(profile)", "tensor_show(baskets)", "label")
        .orderBy("id")
        .show(false);
  }
}
