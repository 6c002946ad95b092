package io.sparktensor.it

import java.nio.file.{Path, Paths}
import java.util.zip.ZipFile

/** What Maven tells the suites about the build under test. */
object Build {
  val root: Path = Paths.get(sys.props("sparktensor.root")).toRealPath()
  val bundle: Path = Paths.get(sys.props("sparktensor.bundle")).toRealPath()
  val sparkVersion: String = sys.props("sparktensor.spark.version")

  /** A SavedModel from `x` to `y = x / 2 + 2`. */
  val halfPlusTwo: Path = root.resolve("examples/models/half_plus_two")

  /** The files in the bundle. */
  lazy val entries: Seq[String] = {
    val jar = new ZipFile(bundle.toFile)
    try jar.stream.toArray.toSeq.map(_.toString).filterNot(_.endsWith("/"))
    finally jar.close()
  }

  /** The names of the classes written in this project, so not the relocated ones. */
  lazy val ownClasses: Seq[String] = entries
    .filter(name => name.endsWith(".class") && !name.contains("/shaded/"))
    .map(_.stripSuffix(".class").replace('/', '.'))
}
