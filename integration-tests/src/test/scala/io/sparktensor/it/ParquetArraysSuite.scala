package io.sparktensor.it

import java.nio.file.{Files, Paths}

import io.sparktensor.internal.parquet.ArrayScanFormat
import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Path
import org.apache.parquet.crypto._
import org.apache.parquet.hadoop.api.WriteSupport.WriteContext
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector
import org.apache.spark.sql.functions.col
import org.apache.spark.sql.types.ArrayType
import org.scalatest.{Assertion, Outcome}

/** A write decodes Parquet's arrays of numbers itself. Spark's reader of rows is the judge. */
class ParquetArraysSuite extends SparkSuite {
  private val OpenCost = "spark.sql.files.openCostInBytes"

  /** No file is too small, and none is split unless a test asks for it. */
  override def withFixture(test: NoArgTest): Outcome =
    withSettings(OpenCost -> "1", "spark.sql.files.minPartitionNum" -> "1")(super.withFixture(test))

  private def array(elementType: String, value: String): String =
    s"""IF(id % 13 = 5, NULL, transform(array_repeat(0, int(IF(id % 400 = 7, 3000, id % 17))),
      |(x, i) -> CAST(IF(id % 90 = i, NULL, $value) AS $elementType)))""".stripMargin

  private def table: DataFrame = sql(
    s"""SELECT ${array("INT", "pmod(hash(id, i), 500) - 9")} AS ints, id, string(id) AS name,
      |${array("BIGINT", "xxhash64(id DIV 90, i % 5)")} AS longs,
      |${array("FLOAT", "IF(i = 3, double('NaN'), (id % 30 - i % 30) / 7)")} AS floats,
      |array(array(id)) AS nested, ${array("DOUBLE", "-0D * i")} AS doubles,
      |array(id) AS required, int(id DIV 1000) AS part FROM range(0, 2000, 1, 1)""".stripMargin
  )

  /** With several pages in a row group, and several of those in a file. */
  private def store(rows: DataFrame, options: (String, String)*): String = {
    val folder = newPath()
    val small = Map("parquet.page.row.count.limit" -> "100", "parquet.block.size" -> "30000")
    rows.write.options(small ++ options).parquet(folder)
    folder
  }

  private lazy val stored = store(table)

  /** Whether the first array is ours, in each batch. Spark's own vectors are told apart by place. */
  private def decodedHere(query: DataFrame): Set[Boolean] =
    withSettings("spark.sql.columnVector.offheap.enabled" -> "true") {
      val scan = query.select("*").queryExecution.sparkPlan.collectLeaves().head
      val first = scan.schema.indexWhere(_.dataType.isInstanceOf[ArrayType])
      val batches = ArrayScanFormat.ifItSuits(scan).executeColumnar()
      batches.map(_.column(first).isInstanceOf[OnHeapColumnVector]).collect().toSet
    }

  /** The arrays are also written as text, which keeps their null elements. */
  private def assertSameFiles(query: DataFrame, here: Boolean*): Assertion = {
    val texts = query.schema.collect {
      case field if field.dataType.isInstanceOf[ArrayType] =>
        col(field.name).cast("string").as(field.name + "_text")
    }
    def contents(): Seq[Seq[Byte]] =
      partFiles(write(query.select(col("*") +: texts: _*), "nullElements" -> "zero"))
        .map(Files.readAllBytes(_).toSeq)

    decodedHere(query) shouldBe here.toSet
    val byRows = withSettings("spark.sql.parquet.enableVectorizedReader" -> "false")(contents())
    assert(contents().equals(byRows), "the files differ")
  }

  test("a write gives its scan the format") {
    val schema = spark.read.parquet(stored).schema.toDDL
    sql(s"CREATE TABLE arrays ($schema) USING tfrecord LOCATION '${newPath()}'")
    try {
      val plan = sql(s"EXPLAIN INSERT INTO arrays SELECT * FROM parquet.`$stored`")
      plan.head().getString(0) should include("Format: ParquetArrays")
    } finally sql("DROP TABLE arrays")
  }

  for (
    options <- Seq(
      Seq("compression" -> "snappy"),
      Seq("compression" -> "none", "parquet.enable.dictionary" -> "false"),
      Seq("compression" -> "zstd", "parquet.dictionary.page.size" -> "2500"),
      Seq("compression" -> "snappy", "parquet.writer.version" -> "v2")
    )
  ) test(s"the same files from ${options.map(_._2).mkString(", ")}") {
    // Version 2 has another encoding for integers that a dictionary does not shorten.
    val columns = if (options.last._2 == "v2") table.drop("required", "ints") else table
    assertSameFiles(spark.read.parquet(store(columns, options: _*)), true)
  }

  test("splits, partition columns and metadata columns keep their rows and places") {
    val folder = newPath()
    table.write.option("parquet.block.size", "20000").partitionBy("part").parquet(folder)
    withSettings("spark.sql.files.maxPartitionBytes" -> "40000") {
      val scan = spark.read.parquet(folder)
      scan.rdd.getNumPartitions should be > 2
      assertSameFiles(scan.select("part", "floats", "_metadata.file_name", "ints"), true)
      assertSameFiles(scan.select("ints", "_metadata.row_index"), false)
    }
  }

  test("filters may drop rows and row groups; where they skip pages, Spark reads") {
    val scan = spark.read.parquet(stored)
    assertSameFiles(scan.where("id >= 0 AND id % 3 = 1 AND get(ints, 1) > 100"), true)
    assertSameFiles(scan.where("id IN (3, 1990)"), false)
    val onePageEach = store(table, "parquet.page.row.count.limit" -> "2000")
    assertSameFiles(spark.read.parquet(onePageEach).where("id IN (3, 1990)"), true)
  }

  test("Spark reads the files that have another encoding or list, or lack the column") {
    val ints = table.select("id", "ints")
    val folders = Seq(
      store(ints),
      store(ints, "parquet.writer.version" -> "v2", "parquet.enable.dictionary" -> "false"),
      withSettings("spark.sql.parquet.writeLegacyFormat" -> "true")(store(ints)),
      store(ints.select("id")),
      store(ints.toDF("id", "INTS"))
    )
    val files = spark.read.schema(ints.schema)
    folders.map(one => decodedHere(files.parquet(one))) shouldBe Set(true) +: Seq.fill(4)(
      Set(false)
    )
    assertSameFiles(files.parquet(folders: _*), true, false)
    withSettings("spark.sql.parquet.fieldId.read.enabled" -> "true") {
      decodedHere(spark.read.parquet(folders.head)) shouldBe Set(false)
    }
  }

  test("Spark reads short arrays and small files, for which it is quicker") {
    val scan = spark.read.parquet(stored)
    decodedHere(scan.select("required")) shouldBe Set(false)
    withSettings(OpenCost -> "4m")(decodedHere(scan)) shouldBe Set(false)
  }

  test("encrypted files") {
    withSettings("parquet.crypto.factory.class" -> classOf[OneParquetKey].getName) {
      val folder = store(table)
      Files.readAllBytes(partFiles(folder).head).take(4) shouldBe "PARE".getBytes
      assertSameFiles(spark.read.parquet(folder), true)
    }
  }

  test("a damaged page names its column and file, and ignoreCorruptFiles skips it") {
    val folder = store(sql("SELECT array_repeat(7, 20) AS xs FROM range(0, 50, 1, 1)"))
    val file = partFiles(folder).head
    Files.delete(file.resolveSibling(s".${file.getFileName}.crc"))
    val bytes = Files.readAllBytes(file)
    // The dictionary of one entry, as Snappy has it, is made to claim a copy from nowhere.
    bytes(bytes.indexOfSlice(Seq[Byte](4, 12, 7, 0, 0, 0)) + 1) = 1
    Files.write(file, bytes)
    Files.write(Paths.get(folder, "zz"), "no Parquet at all".getBytes)
    val files = spark.read.schema("xs ARRAY<INT>")

    atLeast(1, causes(write(files.parquet(file.toString))).map(_.getMessage)) should
      (include("Column `xs`") and include(file.getFileName.toString) and include("damaged"))
    withSettings("spark.sql.files.ignoreCorruptFiles" -> "true") {
      val output = write(files.parquet(folder, store(sql("SELECT array(1) AS xs"))))
      lines(reader.load(output)) shouldBe Seq("[1]")
    }
  }
}

class OneParquetKey extends EncryptionPropertiesFactory with DecryptionPropertiesFactory {
  private def key = Array.fill[Byte](16)(1)

  override def getFileEncryptionProperties(
      settings: Configuration,
      file: Path,
      context: WriteContext
  ): FileEncryptionProperties =
    FileEncryptionProperties.builder(key).build()

  override def getFileDecryptionProperties(
      settings: Configuration,
      file: Path
  ): FileDecryptionProperties =
    FileDecryptionProperties.builder().withFooterKey(key).build()
}
