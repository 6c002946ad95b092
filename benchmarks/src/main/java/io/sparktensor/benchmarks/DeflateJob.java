package io.sparktensor.benchmarks;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The least that a write with gzip costs: one task deflates files that are already written. */
record DeflateJob(int level) implements SparkJob {
  private static final Storage PLAIN = Storage.OURS.renamed("to-deflate");
  private static final int BUFFER_BYTES = 64 << 10;

  @Override
  public void prepare(SparkSession spark, Input input) {
    PLAIN.writeIfMissing(() -> input.read(spark), input);
  }

  @Override
  public Runnable setUp(SparkSession spark, Input input) {
    storage().clear(input);
    String from = PLAIN.folder(input).toString();
    String to = storage().folder(input).toString();
    return () ->
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(List.of(level), 1)
            .foreach(chosen -> deflate(Path.of(from), Path.of(to), chosen));
  }

  private static void deflate(Path from, Path to, int level) throws IOException {
    Deflater deflater = new Deflater(level);
    try (DirectoryStream<Path> parts = Files.newDirectoryStream(from, "part-*");
        OutputStream file = Files.newOutputStream(Files.createDirectories(to).resolve("part-0"));
        OutputStream out = new DeflaterOutputStream(file, deflater, BUFFER_BYTES)) {
      for (Path part : parts) {
        try (InputStream in = Files.newInputStream(part)) {
          in.transferTo(out);
        }
      }
    } finally {
      deflater.end();
    }
  }

  @Override
  public Optional<Dataset<Row>> result(SparkSession spark, Input input) {
    return Optional.empty();
  }

  @Override
  public long bytesWritten(Input input) {
    return storage().size(input);
  }

  private Storage storage() {
    return Storage.EMPTY.renamed("zlib-" + level);
  }
}
