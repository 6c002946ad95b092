package io.sparktensor.it

import java.nio.file.Files

import io.sparktensor.{FeatureEncoder, FeatureEncoderModel}
import io.sparktensor.tensor.TensorException
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.scalatest.{BeforeAndAfterAll, DoNotDiscover}

/** Vocabularies on two executors with 512 MB each, and no second attempt at a task.
  *
  * `.ci/run features` runs it on 6 million distinct tokens. With `ENCODER_TOKENS=50000000` it takes
  * that many. A tenth of them is kept.
  */
@DoNotDiscover
class EncoderScaleSuite extends SparkSuite with Patient with BeforeAndAfterAll {
  private val distinct = sys.env.getOrElse("ENCODER_TOKENS", "6000000").toLong
  private val kept = distinct / 10

  private val cluster = new StandaloneCluster(
    Files.createTempDirectory(SparkSuite.scratch, "spark")
  )

  override protected lazy val spark: SparkSession = cluster
    .configure(SparkSuite.builder)
    .config("spark.executor.memory", "512m")
    .config("spark.executor.extraJavaOptions", "-XX:+UseSerialGC")
    .config("spark.sql.shuffle.partitions", "200")
    .config("spark.task.maxFailures", "1")
    .getOrCreate()

  override def beforeAll(): Unit = {
    cluster.start()
    // The driver is listed too.
    eventually(spark.sparkContext.statusTracker.getExecutorInfos should have size 3)
  }

  override def afterAll(): Unit = try spark.stop()
  finally cluster.close()

  private def tokens(ids: DataFrame): DataFrame =
    ids.selectExpr("id", "concat('user-', lpad(id, 9, '0')) AS token")

  /** Each token once, and those of every twentieth id once more. */
  private def table: DataFrame =
    tokens(spark.range(0, distinct, 1, 4).union(spark.range(0, distinct, 20, 1)).toDF())

  private def fit(members: String): FeatureEncoderModel =
    FeatureEncoder.of(s"""{"token": {"op": "lookup"$members}}""").fit(table)

  test("the most frequent tokens are kept, and after them the greatest") {
    val folder = newPath()
    fit(s""", "max_tokens": ${kept + 1}""").save(folder)
    val model = FeatureEncoderModel.load(folder)
    model.size("token") shouldBe kept + 1

    val twice = distinct / 20
    val fromTheEnd = s"(${distinct - 1} - id)"
    val rankOfOthers = s"$twice + 1 + $fromTheEnd - $fromTheEnd DIV 20"
    val rank = s"IF(id % 20 = 0, 1 + $fromTheEnd DIV 20, $rankOfOthers)"
    val encoded = model.transform(table)
    encoded.queryExecution.toString.length should be < 5000
    lines(
      encoded.selectExpr(s"count_if(token = IF($rank <= $kept, $rank, 0))", "max(token)")
    ) shouldBe Seq(s"${distinct + twice} | $kept")
  }

  test("a vocabulary that is too large for the executors is refused") {
    intercept[TensorException](fit("")).getMessage should
      (include("Feature `token`") and include("`max_tokens`") and include("`min_count`"))
    spark.sparkContext.statusTracker.getExecutorInfos should have size 3
  }
}
