package io.sparktensor.it

import java.io.{IOException, OutputStream}
import java.net.URI

import org.apache.hadoop.fs._
import org.apache.hadoop.util.Progressable

/** Local files at `awkward:` paths. Reads return a few bytes at a time, and each new file finds the
  * disk full after `fs.awkward.capacity` bytes.
  */
class AwkwardFileSystem extends RawLocalFileSystem {
  import AwkwardFileSystem._

  override def getScheme: String = "awkward"

  override def getUri: URI = URI.create("awkward:///")

  override def open(path: Path, bufferSize: Int): FSDataInputStream =
    new FSDataInputStream(new ShortReads(super.open(path, bufferSize)))

  override def create(
      path: Path,
      overwrite: Boolean,
      bufferSize: Int,
      replication: Short,
      blockSize: Long,
      progress: Progressable
  ): FSDataOutputStream = {
    val file = super.create(path, overwrite, bufferSize, replication, blockSize, progress)
    new FSDataOutputStream(new FillsUp(file, getConf.getLong(Capacity, Long.MaxValue)), statistics)
  }
}

object AwkwardFileSystem {
  val Capacity = "fs.awkward.capacity"
  val FirstError = "No space left on device"

  /** For a read or a write. Without the cache, each of them gets its own capacity. */
  val Options: Map[String, String] = Map(
    "fs.awkward.impl" -> classOf[AwkwardFileSystem].getName,
    "fs.awkward.impl.disable.cache" -> "true"
  )

  private class ShortReads(in: FSDataInputStream) extends FSInputStream {
    override def read(): Int = in.read()

    /** Fewer than the 12 bytes of a record's header, and a different number each time. */
    override def read(bytes: Array[Byte], offset: Int, length: Int): Int =
      in.read(bytes, offset, length.min(1 + (getPos % 11).toInt))

    override def getPos: Long = in.getPos
    override def seek(position: Long): Unit = in.seek(position)
    override def seekToNewSource(position: Long): Boolean = false
    override def close(): Unit = in.close()
  }

  private class FillsUp(out: OutputStream, capacity: Long) extends OutputStream {
    private var written = 0L
    private var failed = false

    override def write(byte: Int): Unit = write(Array(byte.toByte), 0, 1)

    override def write(bytes: Array[Byte], offset: Int, length: Int): Unit = {
      failAgain()
      written += length
      failed = written > capacity
      if (failed) throw new IOException(FirstError)
      out.write(bytes, offset, length)
    }

    override def close(): Unit = {
      out.close()
      failAgain()
    }

    private def failAgain(): Unit = if (failed) throw new IOException("The stream is broken")
  }
}
