package io.sparktensor.examples.cli;

import io.sparktensor.TensorExtensions;
import org.apache.spark.sql.SparkSession;

/** A Spark inside this JVM, on all its cores, that writes nothing to the current folder. */
public final class EmbeddedSpark {
  private EmbeddedSpark() {}

  /** Returns the session, started on first use. Spark stops it when the JVM exits. */
  public static SparkSession start() {
    return SparkSession.builder()
        .appName("spark-tensor")
        .master("local[*]")
        .config("spark.sql.extensions", TensorExtensions.class.getName())
        // A cast that fails is an error, not a NULL.
        .config("spark.sql.ansi.enabled", true)
        .config("spark.sql.shuffle.partitions", Runtime.getRuntime().availableProcessors())
        .config("spark.sql.warehouse.dir", System.getProperty("java.io.tmpdir"))
        .config("spark.driver.host", "localhost")
        .config("spark.ui.enabled", false)
        .getOrCreate();
  }
}
