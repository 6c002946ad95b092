package io.sparktensor.it

import org.apache.spark.sql.{DataFrame, SparkSession}

/** Tables that several suites write. */
object Tables {

  /** An `id` from 0, and 256 bytes for each that gzip can hardly shrink. */
  def noisy(spark: SparkSession, rows: Int, partitions: Int): DataFrame = {
    val noise = (1 to 4).map(salt => s"sha2(concat(id, ':$salt'), 512)").mkString(" || ")
    spark.range(0, rows.toLong, 1, partitions).selectExpr("id", s"unhex($noise) AS noise")
  }
}
