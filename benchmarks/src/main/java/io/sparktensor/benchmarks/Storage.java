package io.sparktensor.benchmarks;

import io.sparktensor.benchmarks.baseline.EmptyFormat;
import io.sparktensor.benchmarks.baseline.StandInFormat;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** A format with its write options, and so one folder for each input. */
record Storage(String name, String format, Map<String, String> options) {
  static final Storage OURS = new Storage("ours", "tfrecord", Map.of());
  static final Storage STAND_IN = new Storage("stand-in", StandInFormat.class.getName(), Map.of());
  static final Storage PARQUET = new Storage("parquet", "parquet", Map.of());
  static final Storage EMPTY = new Storage("empty", EmptyFormat.class.getName(), Map.of());

  /** The option under which embed's floats come back rounded. */
  static final String ROUNDING = "dtype.emb";

  /** The option under which tokens are written inside one more array, as this column. */
  static final String NESTING = "encoding.nested";

  /** Writes as many bytes as the workload's records take. */
  static Storage zeros(Workload workload) {
    return new Storage(
        "zeros",
        EMPTY.format,
        Map.of(EmptyFormat.BYTES_PER_ROW, Integer.toString(workload.recordBytes())));
  }

  Storage with(String option, String value) {
    Map<String, String> more = new HashMap<>(options);
    more.put(option, value);
    return new Storage(name + "-" + value, format, more);
  }

  /** The same format in another folder, for other rows. */
  Storage renamed(String suffix) {
    return new Storage(name + "-" + suffix, format, options);
  }

  Path folder(Input input) {
    return input.copy(name);
  }

  void write(Dataset<Row> rows, Input input) {
    (options.containsKey(NESTING) ? rows.selectExpr("id", "array(tokens) AS nested") : rows)
        .write()
        .format(format)
        .options(options)
        .save(folder(input).toString());
  }

  void writeIfMissing(Supplier<Dataset<Row>> rows, Input input) {
    if (!Files.exists(folder(input))) {
      write(rows.get(), input);
    }
  }

  Dataset<Row> read(SparkSession spark, StructType schema, Input input) {
    DataFrameReader reader = spark.read().format(format);
    return options.containsKey(NESTING)
        ? reader
            .schema("id BIGINT, nested ARRAY<ARRAY<INT>>")
            .load(folder(input).toString())
            .selectExpr("id", "nested[0] AS tokens")
        : reader.schema(schema).load(folder(input).toString());
  }

  /**
   * Rows that were read, as those of the input that they are a rounding of, if any is asked for.
   */
  Dataset<Row> unrounded(Dataset<Row> rows, Input input) {
    return !options.containsKey(ROUNDING)
        ? rows
        : input
            .read(rows.sparkSession())
            .join(rows.withColumnRenamed("emb", "rounded"), "id")
            .where(
                "forall(zip_with(emb, rounded, (a, b) -> abs(a - b) <= abs(a) / 256 + 1e-7), ok -> ok)")
            .drop("rounded");
  }
}
