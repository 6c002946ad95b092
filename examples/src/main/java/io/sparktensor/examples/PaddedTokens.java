package io.sparktensor.examples;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Turns texts into token ids and an attention mask, each padded or cut to a fixed length. */
public final class PaddedTokens {
  /** Ids start at 1, since 0 is the padding. Hashing words stands in for a real tokenizer. */
  private static final String TOKENS =
      """
      SELECT id,
             transform(words, word -> 1 + pmod(crc32(word), 30000)) AS input_ids,
             transform(words, word -> 1) AS attention_mask
      FROM (SELECT id, split(lower(text), ' ') AS words FROM VALUES
        (1, 'Short and sweet'),
        (2, 'This one runs on for longer than the model can read'),
        (3, 'Sweet')
        AS texts(id, text))""";

  private PaddedTokens() {}

  /** Takes the folder to write. */
  public static void main(String[] args) {
    try (SparkSession spark = SparkSession.builder().appName("PaddedTokens").getOrCreate()) {
      run(spark, args[0]);
    }
  }

  /** Writes both columns with 6 values in every row, so each parses as a FixedLenFeature. */
  public static void run(SparkSession spark, String output) {
    Dataset<Row> tokens = spark.sql(TOKENS);

    tokens
        .write()
        .format("tfrecord")
        .option("shape.input_ids", "6")
        .option("pad.input_ids", "0")
        .option("truncate.input_ids", "true")
        .option("shape.attention_mask", "6")
        .option("pad.attention_mask", "0")
        .option("truncate.attention_mask", "true")
        .save(output);

    spark.read().format("tfrecord").load(output).orderBy("id").show(false);
  }
}
