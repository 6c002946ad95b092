package io.sparktensor.it

import io.sparktensor.it.AwkwardFileSystem.{Capacity, FirstError, Options}

/** A file system that does the least that its contract allows. */
class FileSystemSuite extends SparkSuite {
  for (compression <- Seq("none", "gzip")) {
    test(s"short reads lose nothing, in any split: $compression") {
      val folder = write(Tables.noisy(spark, 5000, 1), "compression" -> compression)
      withSettings("spark.sql.files.maxPartitionBytes" -> "512k") {
        assertEachIdOnce(reader.options(Options).load("awkward:" + folder), 5000)
      }
    }

    // A few rows stay in the writer's buffers until it closes.
    for ((moment, rows) <- Seq("while writing" -> 50000, "while closing" -> 10))
      test(s"a disk that fills $moment fails the job with its first error: $compression") {
        val folder = newPath()
        val writer = Tables.noisy(spark, rows, 1).write.format("tfrecord").options(Options)
        writer.option("compression", compression).option(Capacity, 1000L)
        causes(writer.save("awkward:" + folder)).last.getMessage shouldBe FirstError
        partFiles(folder) shouldBe empty
      }
  }
}
