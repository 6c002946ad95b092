package io.sparktensor.benchmarks;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A deterministic table, made a tenth at a time so that a short run needs only its own part. */
enum Workload {
  /** Click logs: 40 scalar columns, a tenth of the values null. */
  CTR(500_000, "label", 673),
  /** An id and 768 floats. */
  EMBED(250_000, "id", 3_123),
  /** An id and 16 to 512 token ids. */
  TOKENS(400_000, "id", 760),
  /** A label and 50 KB of incompressible bytes. */
  IMAGE(30_000, "label", 51_260);

  static final int SLICES = 10;

  private final long rows;
  private final String scalarColumn;
  private final int recordBytes;

  Workload(long rows, String scalarColumn, int recordBytes) {
    this.rows = rows;
    this.scalarColumn = scalarColumn;
    this.recordBytes = recordBytes;
  }

  /** The mean size of a row as a framed {@code Example}. */
  int recordBytes() {
    return recordBytes;
  }

  long rowsPerSlice() {
    return rows / SLICES;
  }

  String scalarColumn() {
    return scalarColumn;
  }

  Dataset<Row> slice(SparkSession spark, int index) {
    long start = index * rowsPerSlice();
    spark.range(start, start + rowsPerSlice(), 1, 1).createOrReplaceTempView("ids");
    try (InputStream query = Workload.class.getResourceAsStream("/workloads/" + this + ".sql")) {
      return spark.sql(new String(query.readAllBytes(), StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
