package io.sparktensor.benchmarks;

import io.sparktensor.FeatureEncoder;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/**
 * PySpark encodes ctr with a saved encoder.
 *
 * @param way {@code keras} for Keras's layers in a pandas UDF, or {@code ours}
 */
record PySparkEncodeJob(String way) implements PythonJob {
  private static final Storage ROWS = Storage.PARQUET.renamed("for-pyspark");

  @Override
  public void prepare(SparkSession spark, Input input) {
    ROWS.writeIfMissing(() -> input.read(spark).drop("label"), input);
    if (!Files.exists(encoder(input))) {
      FeatureEncoder.of(CtrFeatures.spec(1, Integer.MAX_VALUE))
          .fit(input.read(spark))
          .save(encoder(input).toString());
    }
  }

  @Override
  public List<String> command(String python, Input input) throws IOException {
    try (InputStream script = PySparkEncodeJob.class.getResourceAsStream("/encode.py")) {
      String source = new String(script.readAllBytes(), StandardCharsets.UTF_8);
      String rows = ROWS.folder(input).toString();
      return List.of(python, "-c", source, way, bundle(), rows, encoder(input).toString());
    }
  }

  private static Path encoder(Input input) {
    return input.copy("encoder");
  }

  private static String bundle() throws IOException {
    try {
      return Path.of(
              FeatureEncoder.class.getProtectionDomain().getCodeSource().getLocation().toURI())
          .toString();
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
  }
}
