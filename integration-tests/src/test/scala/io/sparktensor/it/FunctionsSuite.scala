package io.sparktensor.it

import io.sparktensor.TensorFunctions
import io.sparktensor.tensor.TensorException
import org.apache.spark.ml.linalg.{Matrices, Vectors}
import org.apache.spark.sql.{AnalysisException, DataFrame}
import org.apache.spark.sql.functions.col

/** Each family of functions, in each way that Spark evaluates an expression. */
class FunctionsSuite extends SparkSuite {
  private val Row =
    """SELECT 7 AS n, array(1.5F, 2.5F) AS floats, array(array(1, 2), array(3, 4)) AS matrix,
      |  array(array(1L), array(), array(2L, 3L)) AS ragged, array('a', 'é') AS words,
      |  named_struct('real', 1D, 'imag', 2D) AS complex, DATE'2024-02-29' AS day, 12.25 AS price,
      |  CAST(NULL AS ARRAY<INT>) AS missing""".stripMargin

  /** Read from a file, so that nothing is folded while planning. */
  private lazy val columns: DataFrame = stored(sql(Row))

  private def stored(table: DataFrame): DataFrame = {
    val folder = newPath()
    table.write.parquet(folder)
    spark.read.parquet(folder)
  }

  private val families = Seq(
    "dense" -> Seq(
      "hex(to_tensor(n))" -> "08031200220407000000",
      "from_tensor(to_tensor(floats, 'float16', 'fields'), 'ARRAY<FLOAT>')" -> "[1.5, 2.5]",
      "from_tensor(to_tensor(matrix), 'ARRAY<ARRAY<BIGINT>>')" -> "[[1, 2], [3, 4]]",
      "from_tensor(to_tensor(words), 'ARRAY<STRING>')" -> "[a, é]",
      "from_tensor(to_tensor(complex), 'STRUCT<real: DOUBLE, imag: DOUBLE>')" -> "{1.0, 2.0}",
      "from_tensor(to_tensor(day), 'DATE')" -> "2024-02-29",
      "from_tensor(to_tensor(price), 'DOUBLE')" -> "12.25",
      "from_tensor(to_tensor(n, 'uint64'), 'DECIMAL(20, 0)')" -> "7",
      "to_tensor(missing)" -> "NULL",
      "try_to_tensor(ragged)" -> "NULL",
      "try_from_tensor(to_tensor(floats), 'FLOAT')" -> "NULL",
      "tensor_dtype(tensor_from_bytes(tensor_bytes(to_tensor(floats)), 'uint8'))" -> "uint8",
      "tensor_show(to_tensor(floats)) LIKE '%float32%1.5%'" -> "true",
      "tensor_shape(from_structured_value(to_structured_value(to_tensor(matrix))))" -> "[2, 2]"
    ),
    "constant, fill and reshape" -> Seq(
      "from_tensor(tensor_constant(n, 'int8', array(2)), 'ARRAY<INT>')" -> "[7, 7]",
      "from_tensor(tensor_constant_v1(floats, NULL, array(3)), 'ARRAY<FLOAT>')" -> "[1.5, 2.5, 2.5]",
      "tensor_shape(tensor_fill(array(n, 2), 0F))" -> "[7, 2]",
      "from_tensor(tensor_reshape(to_tensor(matrix), array(-1)), 'ARRAY<INT>')" -> "[1, 2, 3, 4]"
    ),
    "ragged" -> Seq(
      "from_tensor(to_ragged(ragged), 'ARRAY<ARRAY<BIGINT>>')" -> "[[1], [], [2, 3]]",
      "tensor_shape(to_ragged(ragged))" -> "[3, null]",
      "from_tensor(ragged_row_splits(to_ragged(ragged)), 'ARRAY<INT>')" -> "[0, 1, 1, 3]",
      "from_tensor(ragged_flat_values(to_ragged(ragged)), 'ARRAY<INT>')" -> "[1, 2, 3]",
      "size(ragged_nested_row_splits(to_ragged(ragged)))" -> "1",
      "ragged_rank(ragged_from_row_splits(ragged_values(to_ragged(ragged)), to_tensor(array(0, 3))))" -> "1",
      "from_tensor(ragged_to_tensor(to_ragged(ragged), n), 'ARRAY<ARRAY<INT>>')" -> "[[1, 7], [7, 7], [2, 3]]"
    ),
    "list" -> Seq(
      "tensor_list_length(tensor_list_append(tensor_list(array(to_tensor(n))), to_tensor(n)))" -> "2",
      "from_tensor(tensor_list_pop(tensor_list_from_tensor(to_tensor(matrix))).element, 'ARRAY<INT>')" -> "[3, 4]",
      "tensor_shape(tensor_list_stack(tensor_list(transform(matrix, r -> to_tensor(r)))))" -> "[2, 2]"
    ),
    "feature" -> Seq(
      "feature_hash(n, 99) = feature_hash('7', 99)" -> "true",
      "feature_hash(words, 1, map('salt', '1,2'))" -> "[0, 0]",
      "feature_cross(100, 'Cash', n)" -> "53",
      "feature_cross(100, 'Cash', array(n, 8))" -> "[53, 6]",
      "feature_lookup(words, array('é'))" -> "[0, 1]",
      "feature_lookup(ragged, array(3, 1))" -> "[[2], [], [0, 1]]",
      "feature_lookup(missing, array(1))" -> "NULL",
      "feature_bucketize(price, array(10, 20))" -> "1",
      "feature_normalize(floats, 2, 0.25)" -> "[-1.0, 1.0]",
      "feature_multi_hot(matrix[0], 3)" -> "[0.0, 1.0, 1.0]",
      "feature_tokenize(concat('A, ', words[1]), map('ngrams', '2'))" -> "[a, é, a é]"
    )
  )

  private val modes = Seq(
    "generated" -> Seq("spark.sql.codegen.factoryMode" -> "CODEGEN_ONLY"),
    "interpreted" -> Seq(
      "spark.sql.codegen.factoryMode" -> "NO_CODEGEN",
      "spark.sql.codegen.wholeStage" -> "false"
    )
  )

  for ((family, cases) <- families) {
    def check(table: DataFrame) = {
      val expressions = cases.map(_._1)
      val results = lines(table.selectExpr(expressions: _*)).head.split(" \\| ").toSeq
      expressions.zip(results).diff(cases) shouldBe empty
      results should have size cases.size.toLong
    }

    for ((mode, settings) <- modes) test(s"$family functions on columns, $mode") {
      withSettings(settings: _*)(check(columns))
    }

    test(s"$family functions on literals, folded on the driver")(check(sql(Row)))
  }

  for ((mode, settings) <- modes) test(s"ML vectors and matrices, $mode") {
    val vectors = Seq(Vectors.dense(1, 0, 2), Vectors.sparse(3, Array(0, 2), Array(1.0, 2.0)))
    val matrix = Matrices.dense(2, 2, Array(1, 3, 2, 4))
    val table = stored(spark.createDataFrame(vectors.map((_, matrix))).toDF("v", "m"))
    withSettings(settings: _*) {
      lines(
        table.selectExpr(
          "from_tensor(to_tensor(v), 'ARRAY<DOUBLE>')",
          "from_tensor(to_tensor(m), 'ARRAY<ARRAY<DOUBLE>>')"
        )
      ) shouldBe Seq.fill(2)("[1.0, 0.0, 2.0] | [[1.0, 2.0], [3.0, 4.0]]")
    }
  }

  test("in a filter, a grouping, a join and a cached table") {
    val tensors = spark.range(6).selectExpr("id", "to_tensor(id % 2) AS t").cache()
    try {
      val groups = tensors.where("from_tensor(t, 'INT') = 1").groupBy("t").count()
      val joined = groups.join(tensors, "t").selectExpr("id", "count").orderBy("id")
      lines(joined) shouldBe Seq("1 | 3", "3 | 3", "5 | 3")
    } finally tensors.unpersist()
  }

  test("the Column methods, on a session without the extension's functions") {
    val session = spark.newSession()
    session.sessionState.functionRegistry.clear()
    TensorFunctions.register(session)
    val dtype = TensorFunctions.tensor_dtype(TensorFunctions.to_tensor(col("id")))
    session.range(1).select(dtype).head().getString(0) shouldBe "int64"
  }

  test("a plan prints, and a result is named after its call") {
    val table = columns.selectExpr("to_tensor(floats)")
    table.columns shouldBe Array("to_tensor(floats)")
    table.queryExecution.executedPlan.toString should include("to_tensor(floats")
    table.queryExecution.analyzed.toJSON should include("io.sparktensor")
  }

  test("above a scan of arrays, a function takes small batches, and the session stays as it is") {
    val scanned =
      stored(sql("SELECT array_repeat(id, int(id % 40)) AS xs FROM range(0, 600, 1, 1)"))
    def batches(query: DataFrame): Long =
      query.queryExecution.executedPlan.collectLeaves().head.executeColumnar().count()
    val call = "from_tensor(to_ragged(array(xs)), 'ARRAY<ARRAY<BIGINT>>')[0]"

    batches(scanned.selectExpr(call)) shouldBe 3
    batches(scanned.selectExpr("size(xs)")) shouldBe 1
    lines(scanned.selectExpr(call)) shouldBe lines(scanned)
  }

  test("DESCRIBE FUNCTION has the signature and an example") {
    val help = lines(sql("DESCRIBE FUNCTION EXTENDED to_tensor")).mkString("\n")
    help should (include("to_tensor(value") and include("> SELECT"))
  }

  test("wrong types and wrong constants are refused at analysis") {
    for (call <- Seq("to_tensor(map(1, 2))", "to_tensor(n, 'float99')", "to_tensor()"))
      intercept[AnalysisException](columns.selectExpr(call)).getMessage should include("to_tensor")
  }

  test("a bad row fails the job with our error") {
    val failure = causes(columns.selectExpr("to_tensor(ragged)").collect()).last
    failure shouldBe a[TensorException]
    failure.getMessage should include("to_ragged")
  }

  test("spark.tensor.maxTensorBytes reaches the tasks") {
    withSettings("spark.tensor.maxTensorBytes" -> "1k") {
      val failure = causes(columns.selectExpr("tensor_fill(array(n, 100), 0F)").collect()).last
      failure.getMessage should include("spark.tensor.maxTensorBytes")
    }
  }
}
