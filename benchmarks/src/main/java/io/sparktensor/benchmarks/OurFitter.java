package io.sparktensor.benchmarks;

import io.sparktensor.FeatureEncoder;
import io.sparktensor.FeatureEncoderModel;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Fits a {@link FeatureEncoder}, to ctr or to several copies of its columns side by side. */
record OurFitter(int copies, int maxTokens) implements Fitter {
  @Override
  public void prepare(SparkSession spark, Input input) {
    if (copies > 1) {
      storage().writeIfMissing(() -> widened(spark, input), input);
    }
  }

  @Override
  public Dataset<Row> table(SparkSession spark, Input input) {
    return copies > 1
        ? storage().read(spark, widened(spark, input).schema(), input)
        : input.read(spark).drop("label");
  }

  @Override
  public Model fit(Dataset<Row> table) {
    FeatureEncoderModel model = FeatureEncoder.of(CtrFeatures.spec(copies, maxTokens)).fit(table);
    return new Model() {
      @Override
      public Dataset<Row> encode(Dataset<Row> rows) {
        return model.transform(rows);
      }

      @Override
      public List<String> vocabulary(String column) {
        return model.vocabulary(column).stream().map(Object::toString).toList();
      }
    };
  }

  private Dataset<Row> widened(SparkSession spark, Input input) {
    String[] columns =
        IntStream.range(0, copies)
            .boxed()
            .flatMap(
                copy -> CtrFeatures.ALL.stream().map(c -> c + " " + CtrFeatures.inCopy(c, copy)))
            .toArray(String[]::new);
    return input.read(spark).selectExpr(columns);
  }

  private Storage storage() {
    return Storage.PARQUET.renamed("copies-" + copies);
  }
}
