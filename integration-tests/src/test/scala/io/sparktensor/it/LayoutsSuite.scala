package io.sparktensor.it

import org.apache.spark.ml.linalg.Vectors
import org.apache.spark.mllib.linalg.{Vectors => OldVectors}
import org.apache.spark.sql.DataFrame

/** Every kind of column goes out and comes back, in each record type and encoding. */
class LayoutsSuite extends SparkSuite {
  private def everyType: DataFrame = spark
    .range(0, 5, 1, 2)
    .selectExpr(
      "id",
      "id = 1 AS flag",
      "tinyint(id) AS tiny",
      "smallint(id) AS small",
      "nullif(int(id), 2) AS maybe",
      "float(id / 4) AS ratio",
      "CAST(id AS DECIMAL(20, 0)) AS big",
      "date_add(DATE'2024-02-28', int(id)) AS day",
      "timestamp_micros(id) AS instant",
      "concat('é', id) AS text",
      "unhex(concat('FF0', id)) AS bytes",
      "array_repeat(float(id), int(id)) AS floats",
      "array('a', string(id)) AS words",
      "array(array(id), array(), array(id, 7)) AS nested",
      "IF(id = 3, NULL, named_struct('x', id, 'inner', named_struct('y', 'z'))) AS point",
      "array(named_struct('sku', id, 'name', 'a')) AS items",
      "map('k', id) AS lookup"
    )

  private val readPaths = Seq(
    "in columnar batches" -> Nil,
    "row by row" -> Seq("spark.sql.codegen.wholeStage" -> "false")
  )

  for (recordType <- Seq("Example", "SequenceExample", "Batch")) {
    lazy val folder = write(everyType, "recordType" -> recordType)

    for ((path, settings) <- readPaths) test(s"$recordType holds every type, read $path") {
      withSettings(settings: _*)(assertSameTable(reader.load(folder), everyType))
    }

    test(s"$recordType reads some columns, some fields, or none") {
      val some = Seq("text", "point.inner.y", "items.sku")
      assertSameTable(reader.load(folder).selectExpr(some: _*), everyType.selectExpr(some: _*))
      reader.load(folder).count() shouldBe 5
      reader.load(folder).limit(1).collect() should have size 1
    }
  }

  test("ByteArray holds what to_example makes, which from_example and inference both read") {
    val table = sql("SELECT id, array(string(id), 'b') AS words FROM range(3)")
    val folder = write(table.selectExpr("to_example(struct(*))"), "recordType" -> "ByteArray")
    val decoded = reader
      .option("recordType", "ByteArray")
      .load(folder)
      .selectExpr("from_example(byteArray, 'id BIGINT, words ARRAY<STRING>') AS row")
    assertSameTable(decoded.select("row.*"), table)
    assertSameTable(reader.load(folder), table)
  }

  test("each encoding gives the column back") {
    val table = sql(
      """SELECT array(id + 0.1D, 2D) AS exact, array(array(id), array()) AS uneven,
        |  to_tensor(array(id)) AS encoded, array(id, 2) AS steps,
        |  array(array(id, 1), array(2, 3)) AS square
        |FROM range(3)""".stripMargin
    )
    val folder = write(
      table,
      "recordType" -> "SequenceExample",
      "encoding.exact" -> "tensor",
      "encoding.uneven" -> "ragged",
      "encoding.encoded" -> "serialized",
      "dtype.encoded" -> "int64",
      "encoding.steps" -> "sequence",
      "shape.square" -> "2,2"
    )
    assertSameTable(reader.load(folder), table)
  }

  for (encoding <- Seq("feature", "sparse", "tensor")) test(s"ML vectors encoded as $encoding") {
    val rows = Seq(
      (1, Vectors.dense(1, 0, 2), OldVectors.dense(3, 4)),
      (2, Vectors.sparse(3, Array(1), Array(5.0)), OldVectors.sparse(2, Array(0), Array(6.0)))
    )
    val folder =
      write(spark.createDataFrame(rows).toDF("id", "ml", "mllib"), "encoding" -> encoding)
    val asArrays =
      Seq("ml", "mllib").map(c => s"from_tensor(to_tensor($c, 'float32'), 'ARRAY<FLOAT>')")
    lines(reader.load(folder).orderBy("id").selectExpr(asArrays: _*)) shouldBe
      Seq("[1.0, 0.0, 2.0] | [3.0, 4.0]", "[0.0, 5.0, 0.0] | [6.0, 0.0]")
  }

  test("more than 100 columns, which Spark reads row by row") {
    val columns =
      (1 to 110).map(i => if (i % 10 == 0) s"array(id, $i) AS c$i" else s"id + $i AS c$i")
    val table = spark.range(3).selectExpr(columns: _*)
    assertSameTable(reader.load(write(table)), table)
  }

  test("a schema given by the user converts what is exact") {
    val folder = write(sql("SELECT 5L AS n, array(1.5F, 2F) AS xs"), "embedSchema" -> "false")
    lines(reader.schema("N INT, xs ARRAY<DOUBLE>, absent STRING").load(folder)) shouldBe
      Seq("5 | [1.5, 2.0] | NULL")
  }

  test("the schema of files that carry none is inferred from all of them") {
    val first = write(sql("SELECT 1 AS n, X'FF' AS bytes"), "embedSchema" -> "false")
    val second = write(sql("SELECT array(2, 3) AS n, 0.5F AS x"), "embedSchema" -> "false")
    val table = reader.load(first, second)
    table.schema.catalogString shouldBe "struct<bytes:binary,n:array<bigint>,x:float>"
    lines(table.select("n", "x")).sorted shouldBe Seq("[1] | NULL", "[2, 3] | 0.5")
  }

  test("a type or an option that cannot be written is refused before a job starts") {
    // Spark 3.5 refuses this type itself, without naming the column.
    val refusal = causes(write(sql("SELECT make_interval(1) AS gap"))).head
    refusal.getMessage should (include("gap") or include("Cannot save interval"))
    causes(write(everyType.limit(0), "recordType" -> "Exmaple")).head.getMessage should
      include("SequenceExample")
  }
}
