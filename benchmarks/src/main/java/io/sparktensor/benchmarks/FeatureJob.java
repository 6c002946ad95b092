package io.sparktensor.benchmarks;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Fits features, or encodes with what was fitted beforehand. */
final class FeatureJob implements SparkJob {
  /** Two lookups, which must turn back into these by their vocabularies. */
  static final List<String> DECODED = List.of("string(coalesce(c2, 0))", "coalesce(c14, '')");

  private final Fitter fitter;
  private final boolean measuresFit;
  private Fitter.@Nullable Model model;

  private FeatureJob(Fitter fitter, boolean measuresFit) {
    this.fitter = fitter;
    this.measuresFit = measuresFit;
  }

  static FeatureJob fitting(Fitter fitter) {
    return new FeatureJob(fitter, /* measuresFit= */ true);
  }

  static FeatureJob encoding(Fitter fitter) {
    return new FeatureJob(fitter, /* measuresFit= */ false);
  }

  @Override
  public void prepare(SparkSession spark, Input input) {
    fitter.prepare(spark, input);
  }

  @Override
  public Runnable setUp(SparkSession spark, Input input) {
    Dataset<Row> table = fitter.table(spark, input);
    if (measuresFit) {
      model = null;
      return () -> model = fitter.fit(table);
    }
    Dataset<Row> encoded = model(table).encode(table);
    return () -> SparkJob.consume(encoded);
  }

  @Override
  public Optional<Dataset<Row>> result(SparkSession spark, Input input) {
    Dataset<Row> table = fitter.table(spark, input);
    Fitter.Model fitted = model(table);
    return Optional.of(fitted.encode(table).select(decode(fitted, "c2"), decode(fitted, "c14")));
  }

  private Fitter.Model model(Dataset<Row> table) {
    if (model == null) {
      model = fitter.fit(table);
    }
    return model;
  }

  private static Column decode(Fitter.Model model, String column) {
    Column tokens = lit(model.vocabulary(column).toArray(String[]::new));
    return tokens.apply(col(column).cast("int")).as(column);
  }
}
