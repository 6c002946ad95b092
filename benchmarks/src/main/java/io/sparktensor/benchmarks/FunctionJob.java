package io.sparktensor.benchmarks;

import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Scans Parquet files and evaluates an expression.
 *
 * @param stored an expression to store beforehand, as the column {@code stored}, and to scan in
 *     place of the input
 * @param measured the expression
 * @param decoded turns its value, named {@code result}, into what the case expects; null if nothing
 *     can
 */
record FunctionJob(@Nullable String stored, String measured, @Nullable String decoded)
    implements SparkJob {
  private static final Storage STORED = Storage.PARQUET.renamed("stored");

  @Override
  public void prepare(SparkSession spark, Input input) {
    if (stored != null) {
      STORED.writeIfMissing(() -> toStore(spark, input), input);
    }
  }

  @Override
  public Runnable setUp(SparkSession spark, Input input) {
    Dataset<Row> rows = evaluate(spark, input);
    return () -> SparkJob.consume(rows);
  }

  @Override
  public Optional<Dataset<Row>> result(SparkSession spark, Input input) {
    return Optional.ofNullable(decoded).map(evaluate(spark, input)::selectExpr);
  }

  private Dataset<Row> evaluate(SparkSession spark, Input input) {
    Dataset<Row> scan =
        stored == null
            ? input.read(spark)
            : STORED.read(spark, toStore(spark, input).schema(), input);
    return scan.selectExpr(measured + " AS result");
  }

  private Dataset<Row> toStore(SparkSession spark, Input input) {
    return input.read(spark).selectExpr("id", stored + " AS stored");
  }
}
