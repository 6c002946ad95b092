package io.sparktensor.it

import java.net.URI
import java.net.http.{HttpClient, HttpRequest, HttpResponse}
import java.nio.file.Path
import java.util.UUID

import org.apache.spark.sql.SparkSession

/** SeaweedFS on loopback, with one bucket. */
final class ObjectStore(home: Path) extends AutoCloseable {
  private val Bucket = "exports"
  private val Key = "test"

  private val servers = new Servers(home)
  private val s3Port = Servers.freePort()
  private val filerPort = Servers.freePort()

  /** With a fixed endpoint, region and key, the AWS SDK has nothing to look up elsewhere. */
  def configure(builder: SparkSession.Builder): SparkSession.Builder = builder
    .config("spark.executorEnv.AWS_EC2_METADATA_DISABLED", "true")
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

  def start(): Unit = {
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

  def newPath(): String = s"s3a://$Bucket/${UUID.randomUUID}"

  override def close(): Unit = servers.close()
}
