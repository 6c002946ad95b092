package io.sparktensor.it

import io.sparktensor.TensorFunctions
import org.apache.spark.sql.SparkSession
import org.scalatest.DoNotDiscover

/** Every way into the jar says which Sparks it supports. Run on 3.4 by `.ci/run older-spark`. */
@DoNotDiscover
class OlderSparkSuite extends SparkSuite {
  private def assertRefused(body: => Any) =
    causes(body).last.getMessage should (include(Build.sparkVersion) and include("3.5"))

  private def plainSpark: SparkSession =
    SparkSuite.builder.master("local[1]").config("spark.sql.extensions", "").getOrCreate()

  test("the extension") {
    assertRefused(SparkSuite.builder.master("local[1]").getOrCreate().sql("SELECT to_tensor(1)"))
    org.apache.spark.SparkContext.getOrCreate().stop()
  }

  test("registering the functions")(assertRefused(TensorFunctions.register(plainSpark)))

  test("writing")(assertRefused(plainSpark.range(1).write.format("tfrecord").save(newPath())))

  test("reading") {
    val folder = Build.root.resolve("LICENSE").toString
    assertRefused(plainSpark.read.format("tfrecord").load(folder))
    assertRefused(plainSpark.read.format("tfrecord").schema("id INT").load(folder).collect())
  }

  test("other data sources still work with the jar on the class path") {
    val folder = newPath()
    plainSpark.range(3).write.parquet(folder)
    assertEachIdOnce(plainSpark.read.parquet(folder), 3)
  }
}
