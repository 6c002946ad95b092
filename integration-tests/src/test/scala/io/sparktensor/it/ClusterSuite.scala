package io.sparktensor.it

import java.nio.file.{Files, Paths}
import java.util.concurrent.ConcurrentLinkedQueue

import scala.concurrent.{Await, Future}
import scala.concurrent.ExecutionContext.Implicits.global
import scala.concurrent.duration.DurationInt

import org.apache.spark.{ExecutorLostFailure, Success, TaskContext}
import org.apache.spark.scheduler.{SparkListener, SparkListenerTaskEnd}
import org.apache.spark.sql.{Column, DataFrame, SparkSession}
import org.apache.spark.sql.functions.{col, udf}
import org.apache.spark.sql.streaming.{StreamingQueryException, Trigger}
import org.scalatest.{BeforeAndAfterAll, BeforeAndAfterEach, DoNotDiscover}

/** Faults on a standalone cluster, whose executors get the bundle as `--jars` would send it. It
  * needs a JVM of its own: `.ci/run cluster`.
  */
@DoNotDiscover
class ClusterSuite
    extends SparkSuite
    with DeviceTests
    with Patient
    with BeforeAndAfterAll
    with BeforeAndAfterEach {
  import ClusterSuite._

  private val cluster = new StandaloneCluster(
    Files.createTempDirectory(SparkSuite.scratch, "spark")
  )
  private val endedTasks = new ConcurrentLinkedQueue[SparkListenerTaskEnd]

  override protected lazy val spark: SparkSession = cluster
    .configure(SparkSuite.builder)
    .config("spark.speculation", "true")
    .config("spark.speculation.minTaskRuntime", "5s")
    .config("spark.speculation.efficiency.enabled", "false")
    .getOrCreate()

  override def beforeAll(): Unit = {
    cluster.start()
    spark.sparkContext.addSparkListener(new SparkListener {
      override def onTaskEnd(task: SparkListenerTaskEnd): Unit = endedTasks.add(task)
    })
  }

  override def beforeEach(): Unit = {
    // The driver is listed too.
    eventually(spark.sparkContext.statusTracker.getExecutorInfos should have size 3)
    endedTasks.clear()
  }

  override def afterAll(): Unit = try spark.stop()
  finally cluster.close()

  private def table: DataFrame = Tables.noisy(spark, Rows, partitions = 4)

  private def aTaskEnded(condition: SparkListenerTaskEnd => Boolean): Unit =
    eventually(assert(endedTasks.stream.anyMatch(condition(_))))

  test("an executor killed in the middle of a write: every row is written once") {
    val (folder, pidFile) = (newPath(), newPath())
    val job = Future(table.where(stallOnce(pidFile)).write.format("tfrecord").save(folder))
    val pid = eventually(Files.readString(Paths.get(pidFile)).toLong)
    val halfWritten = partFiles(folder).filter(_.getFileName.toString.startsWith("part-00000"))
    val bytesBeforeKill = halfWritten.map(Files.size).sum
    ProcessHandle.of(pid).get.destroyForcibly()
    Await.result(job, 3.minutes)

    bytesBeforeKill should be > 0L
    aTaskEnded(_.reason.isInstanceOf[ExecutorLostFailure])
    assertEachIdOnce(reader.load(folder), Rows)
  }

  test("a straggler overtaken by its speculative copy: every row is written once") {
    val folder = write(table.where(stallOnce(newPath())), "compression" -> "gzip")
    aTaskEnded(task => task.taskInfo.speculative && task.reason == Success)
    assertEachIdOnce(reader.load(folder), Rows)
  }

  test("a failed job leaves no part files") {
    val folder = newPath()
    val lastRowIsBad = table.selectExpr("*", s"array(nullif(id, ${Rows - 1})) AS holes")
    causes(lastRowIsBad.write.format("tfrecord").save(folder)).last.getMessage should include(
      "holes"
    )
    aTaskEnded(_.reason == Success)
    eventually(partFiles(folder) shouldBe empty)
  }

  test("a stream that fails and is restarted from its checkpoint writes each row once") {
    val input = write(table)
    val (output, checkpoint, fault) = (newPath(), newPath(), newPath())
    def run(): Unit = spark.readStream
      .format("tfrecord")
      .schema(table.schema)
      .option("maxFilesPerTrigger", 2L)
      .load(input)
      .where(failWhileExists(fault, checkpoint))
      .writeStream
      .format("tfrecord")
      .option("checkpointLocation", checkpoint)
      .trigger(Trigger.AvailableNow())
      .start(output)
      .awaitTermination()

    Files.createFile(Paths.get(fault))
    a[StreamingQueryException] should be thrownBy run()
    reader.load(output).count() shouldBe Rows / 2

    Files.delete(Paths.get(fault))
    run()
    assertEachIdOnce(reader.load(output), Rows)
  }

  test("a full disk fails the job with its first error") {
    val writer = table.write.format("tfrecord").options(AwkwardFileSystem.Options)
    writer.option(AwkwardFileSystem.Capacity, 100000L)
    causes(
      writer.save("awkward:" + newPath())
    ).last.getMessage shouldBe AwkwardFileSystem.FirstError
  }
}

/** The faults, as filters that let every row through. They run on the executors. */
private[it] object ClusterSuite {
  val Rows = 120000
  private val LateInFirstTask = Rows / 4 - 100

  /** Makes the first attempt of the first task stand still, and name its process in a file. */
  def stallOnce(pidFile: String): Column = udf { (id: Long) =>
    if (id == LateInFirstTask && TaskContext.get().attemptNumber() == 0) {
      Files.writeString(Paths.get(pidFile), ProcessHandle.current.pid.toString)
      Thread.sleep(120000)
    }
    true
  }.apply(col("id"))

  /** Fails every batch of a stream but the first, when most of its rows have been written. */
  def failWhileExists(fault: String, checkpoint: String): Column = udf { (id: Long) =>
    def exists(path: String) = Files.exists(Paths.get(path))
    if (id % (Rows / 4) == LateInFirstTask && exists(fault) && exists(s"$checkpoint/commits/0"))
      throw new IllegalStateException("A planned fault")
    true
  }.apply(col("id"))
}
