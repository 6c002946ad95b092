package io.sparktensor.it

import java.net.{InetAddress, ServerSocket, Socket}
import java.nio.file.{Files, Path}

import scala.collection.mutable

import org.scalatest.concurrent.Eventually
import org.scalatest.time.{Millis, Seconds, Span}

/** Processes that a suite needs, which log to `target`, and end when it or this JVM does. */
final class Servers(folder: Path) extends AutoCloseable {
  private val processes = mutable.Buffer.empty[Process]
  sys.addShutdownHook(close())

  def start(name: String, command: Seq[String], environment: Map[String, String]): Unit = {
    val logs = Files.createDirectories(Build.root.resolve("integration-tests/target"))
    val builder = new ProcessBuilder(command: _*).directory(folder.toFile)
    environment.foreach { case (key, value) => builder.environment.put(key, value) }
    builder.redirectErrorStream(true).redirectOutput(logs.resolve(s"$name.log").toFile)
    processes += builder.start()
  }

  override def close(): Unit = processes.foreach { process =>
    val children = process.descendants.toArray(new Array[ProcessHandle](_))
    process.destroyForcibly().waitFor()
    children.foreach(_.destroyForcibly())
  }
}

object Servers extends Patient {
  def freePort(): Int = {
    val socket = new ServerSocket(0, 0, InetAddress.getLoopbackAddress)
    try socket.getLocalPort
    finally socket.close()
  }

  def awaitPort(port: Int): Unit = eventually(new Socket("127.0.0.1", port).close())
}

/** Waits for other processes as long as a busy machine may need. */
trait Patient extends Eventually {
  implicit override val patienceConfig: PatienceConfig =
    PatienceConfig(timeout = Span(120, Seconds), interval = Span(100, Millis))
}
