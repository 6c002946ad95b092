package io.sparktensor.benchmarks;

import static io.sparktensor.benchmarks.CtrFeatures.BUCKETED;
import static io.sparktensor.benchmarks.CtrFeatures.NORMALIZED;

import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.ml.feature.Bucketizer;
import org.apache.spark.ml.feature.QuantileDiscretizer;
import org.apache.spark.ml.feature.StandardScaler;
import org.apache.spark.ml.feature.StandardScalerModel;
import org.apache.spark.ml.feature.StringIndexer;
import org.apache.spark.ml.feature.StringIndexerModel;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Fits MLlib's stages, each for all its columns at once and straight from the input. */
record MllibFitter() implements Fitter {
  private static final String OUT = "_out";
  private static final List<String> LOOKUPS =
      Stream.concat(CtrFeatures.INTEGERS.stream(), CtrFeatures.STRINGS.stream()).toList();

  @Override
  public Dataset<Row> table(SparkSession spark, Input input) {
    return input.read(spark).drop("label").na().fill(0).na().fill("");
  }

  @Override
  public Model fit(Dataset<Row> table) {
    StringIndexerModel indexer =
        new StringIndexer()
            .setInputCols(named(LOOKUPS, ""))
            .setOutputCols(named(LOOKUPS, OUT))
            .setHandleInvalid("keep")
            .fit(table);
    Bucketizer bucketizer =
        new QuantileDiscretizer()
            .setInputCols(named(BUCKETED, ""))
            .setOutputCols(named(BUCKETED, OUT))
            .setNumBuckets(CtrFeatures.BUCKETS)
            .fit(table);
    VectorAssembler assembler =
        new VectorAssembler().setInputCols(named(NORMALIZED, "")).setOutputCol("numbers");
    StandardScalerModel scaler =
        new StandardScaler()
            .setInputCol("numbers")
            .setOutputCol("scaled")
            .setWithMean(true)
            .fit(assembler.transform(table));
    String[] outputs =
        Stream.concat(
                Stream.concat(LOOKUPS.stream(), BUCKETED.stream()).map(c -> c + OUT + " AS " + c),
                Stream.of("scaled"))
            .toArray(String[]::new);
    return new Model() {
      @Override
      public Dataset<Row> encode(Dataset<Row> rows) {
        Dataset<Row> indexed = bucketizer.transform(indexer.transform(rows));
        return scaler.transform(assembler.transform(indexed)).selectExpr(outputs);
      }

      @Override
      public List<String> vocabulary(String column) {
        return List.of(indexer.labelsArray()[LOOKUPS.indexOf(column)]);
      }
    };
  }

  private static String[] named(List<String> columns, String suffix) {
    return columns.stream().map(column -> column + suffix).toArray(String[]::new);
  }
}
