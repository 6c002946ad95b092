package io.sparktensor.it

import java.net.URI
import java.net.http.{HttpClient, HttpRequest, HttpResponse}
import java.nio.file.Files
import java.util.UUID

import org.apache.hadoop.fs.FileSystem
import org.apache.hadoop.fs.statistics.IOStatisticsSupport
import org.apache.hadoop.fs.statistics.StreamStatisticNames._
import org.apache.spark.sql.SparkSession
import org.scalatest.{BeforeAndAfterAll, DoNotDiscover}

/** Writes and reads `s3a:` paths, served by SeaweedFS on loopback. It needs `weed` and hadoop-aws:
  * `.ci/run object-store`.
  */
@DoNotDiscover
class ObjectStoreSuite extends SparkSuite with Patient with BeforeAndAfterAll {
  private val Rows = 60000
  private val Bucket = "exports"
  private val Key = "test"

  private val home = Files.createTempDirectory(SparkSuite.scratch, "store")
  private val servers = new Servers(home)
  private val s3Port = Servers.freePort()
  private val filerPort = Servers.freePort()

  // With a fixed endpoint, region and key, the AWS SDK has nothing to look up elsewhere.
  override protected lazy val spark: SparkSession = SparkSuite.builder
    .master("local[2]")
    .config("spark.hadoop.fs.s3a.endpoint", s"http://127.0.0.1:$s3Port")
    .config("spark.hadoop.fs.s3a.endpoint.region", "us-east-1")
    .config("spark.hadoop.fs.s3a.path.style.access", "true")
    .config(
      "spark.hadoop.fs.s3a.aws.credentials.provider",
      "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider"
    )
    .config("spark.hadoop.fs.s3a.access.key", Key)
    .config("spark.hadoop.fs.s3a.secret.key", Key)
    .config("spark.hadoop.fs.s3a.buffer.dir", home.toString)
    // Renames no folders: on SeaweedFS, Hadoop can fail to find one that it has just listed.
    .config("spark.hadoop.mapreduce.fileoutputcommitter.algorithm.version", "2")
    .config("spark.sql.files.maxPartitionBytes", "2m")
    .getOrCreate()

  override def beforeAll(): Unit = {
    sys.props("com.amazonaws.sdk.disableEc2Metadata") = "true"
    val ports = Seq(s"-s3.port=$s3Port", s"-filer.port=$filerPort", "-s3.port.iceberg=0") ++
      Seq("master.port", "volume.port").map(flag => s"-$flag=${Servers.freePort()}") ++
      Seq("master", "volume", "filer", "s3").map(part => s"-$part.port.grpc=${Servers.freePort()}")
    servers.start(
      name = "seaweedfs",
      command =
        Seq("weed", "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", s"-dir=$home") ++
          Seq("-master.telemetry=false", "-master.electionTimeout=1s", "-volume.max=20") ++
          Seq("-master.volumeSizeLimitMB=64", "-volume.minFreeSpace=100MiB") ++
          Seq(s"-filer.localSocket=$home/filer", s"-s3.localSocket=$home/s3") ++ ports,
      environment = Map("AWS_ACCESS_KEY_ID" -> Key, "AWS_SECRET_ACCESS_KEY" -> Key)
    )
    Servers.awaitPort(s3Port)

    val newBucket = HttpRequest
      .newBuilder(URI.create(s"http://127.0.0.1:$filerPort/buckets/$Bucket/"))
      .POST(HttpRequest.BodyPublishers.noBody)
    val response =
      HttpClient.newHttpClient.send(newBucket.build, HttpResponse.BodyHandlers.ofString)
    assert(response.statusCode == 201, response.body)
  }

  override def afterAll(): Unit = try spark.stop()
  finally servers.close()

  override protected def newPath(): String = s"s3a://$Bucket/${UUID.randomUUID}"

  /** How much S3A's own counters rise while `body` runs. */
  private def counted(body: => Any): String => Long = {
    val store = FileSystem.get(URI.create(newPath()), spark.sparkContext.hadoopConfiguration)
    def counters = IOStatisticsSupport
      .snapshotIOStatistics(IOStatisticsSupport.retrieveIOStatistics(store))
      .counters
    val before = counters
    body
    val after = counters
    name => after.get(name) - before.get(name)
  }

  for (compression <- Seq("none", "gzip"))
    test(
      s"one object is read in splits, through short reads, with no seek for each record: $compression"
    ) {
      val table = Tables.noisy(spark, Rows, partitions = 1)
      val stored = reader.load(write(table, "compression" -> compression))
      val splits = stored.rdd.getNumPartitions.toLong
      splits should be > 4L

      val rise = counted(assertEachIdOnce(stored, Rows))
      val (seeks, requests) = (rise(STREAM_READ_SEEK_OPERATIONS), rise(STREAM_READ_OPENED))
      info(s"$Rows records in $splits splits: $seeks seeks, $requests GET requests")
      rise(STREAM_READ_OPERATIONS_INCOMPLETE) should be > 0L
      seeks should be <= 4 * splits
      requests should (be >= splits and be <= 4 * splits)
      stored.exceptAll(table).count() shouldBe 0
    }

  test("files with no schema in them are written, overwritten and inferred") {
    val folder = newPath()
    val table = sql("SELECT id, id % 2 AS odd FROM range(4)")
    val writer = table.write.format("tfrecord").option("embedSchema", "false")
    writer.save(folder)
    writer.mode("overwrite").save(folder)
    assertSameTable(reader.load(folder), table)
  }
}
