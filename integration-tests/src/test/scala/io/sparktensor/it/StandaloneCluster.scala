package io.sparktensor.it

import java.io.File
import java.nio.file.{Files, Path, Paths}

import org.apache.spark.sql.SparkSession

/** Spark's standalone master and two workers, each a process on loopback.
  *
  * Their Spark home holds the libraries of this JVM but none of ours, as on a real cluster. The
  * workers have different addresses, since Spark never runs two copies of a task on one host.
  */
final class StandaloneCluster(home: Path) extends AutoCloseable {
  private val servers = new Servers(home)
  private val port = Servers.freePort()

  private val url = s"spark://127.0.0.1:$port"

  /** The executors get the bundle as `--jars` would send it, and the suites' classes. */
  def configure(builder: SparkSession.Builder): SparkSession.Builder = builder
    .master(url)
    .config("spark.jars", Build.bundle.toString)
    .config(
      "spark.executor.extraClassPath",
      getClass.getProtectionDomain.getCodeSource.getLocation.getPath
    )
    .config("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
    .config("spark.task.maxFailures", "2")

  def start(): Unit = {
    val jars = Files.createDirectory(home.resolve("jars"))
    for {
      (library, i) <- sys.props("java.class.path").split(File.pathSeparator).zipWithIndex
      name = Paths.get(library).getFileName.toString
      if name.endsWith(".jar") && !name.startsWith("spark-tensor")
    } Files.createSymbolicLink(jars.resolve(s"$i-$name"), Paths.get(library))

    daemon("master.Master", "127.0.0.1", "--port", port.toString)
    Servers.awaitPort(port)
    for (host <- Seq("127.0.0.2", "127.0.0.3"))
      daemon("worker.Worker", host, "--cores", "1", "--memory", "1g", url)
  }

  override def close(): Unit = servers.close()

  private def daemon(main: String, host: String, arguments: String*): Unit = servers.start(
    name = s"$main-$host",
    command = Seq(s"${sys.props("java.home")}/bin/java", "-Xmx256m", "-XX:TieredStopAtLevel=1") ++
      Seq("--add-opens=java.base/sun.nio.ch=ALL-UNNAMED", "-cp", s"$home/jars/*") ++
      Seq(s"org.apache.spark.deploy.$main", "--host", host, "--webui-port", "0") ++ arguments,
    environment = Map(
      "SPARK_HOME" -> home.toString,
      "SPARK_LOCAL_IP" -> host,
      "SPARK_LOCAL_DIRS" -> home.toString,
      "SPARK_SCALA_VERSION" -> scala.util.Properties.versionNumberString.take(4)
    )
  )
}
