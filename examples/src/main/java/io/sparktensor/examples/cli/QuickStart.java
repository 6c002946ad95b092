package io.sparktensor.examples.cli;

import io.sparktensor.FeatureEncoder;
import java.io.PrintWriter;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The main job in five steps, each printed as it runs. */
final class QuickStart {
  private static final String TABLE =
      """
      SELECT * FROM VALUES
        ('card', 9.0, array(0.5F, 1.5F), array(array(7, 8), array(9))),
        ('cash', 5.0, array(2.0F, 3.0F), array(array(4), array(), array(5, 6)))
        AS t(payment, fare, embedding, sentences)""";

  private static final String SPEC =
      "{\"payment\": {\"op\": \"lookup\"}, \"fare\": {\"op\": \"normalize\"}}";

  private static final String TENSORS =
      "SELECT payment, fare, to_tensor(embedding) AS embedding, to_ragged(sentences) AS sentences";

  private final SparkSession spark;
  private final PrintWriter out;

  QuickStart(SparkSession spark, PrintWriter out) {
    this.spark = spark;
    this.out = out;
  }

  void run(Path folder) {
    out.println("1. A small table:");
    Dataset<Row> table = spark.sql(TABLE);
    show(table);

    out.println("2. Fit an encoder and apply it. Keras loads the same encoder, for serving:");
    out.printf("   FeatureEncoder.of(%s).fit(df).transform(df)%n", SPEC);
    Dataset<Row> features = FeatureEncoder.of(SPEC).fit(table).transform(table);
    features.createOrReplaceTempView("features");
    show(features.select("payment", "fare"));

    out.println("3. Make a dense and a ragged tensor. Each is a TensorProto in a BINARY column:");
    out.println("   " + TENSORS);
    Dataset<Row> encoded = spark.sql(TENSORS + " FROM features");
    show(
        encoded.selectExpr(
            "tensor_show(embedding) AS embedding", "tensor_show(sentences) AS sentences"));

    out.println("4. Export it as TFRecord, one tf.train.Example for each row:");
    out.printf("   df.write().format(\"tfrecord\").save(\"%s\")%n%n", folder);
    encoded.coalesce(1).write().format("tfrecord").mode("overwrite").save(folder.toString());

    out.println("5. Read it back, and decode the tensors with from_tensor:");
    show(
        spark
            .read()
            .format("tfrecord")
            .load(folder.toString())
            .selectExpr(
                "payment",
                "fare",
                "from_tensor(embedding, 'ARRAY<FLOAT>') AS embedding",
                "from_tensor(sentences, 'ARRAY<ARRAY<INT>>') AS sentences"));

    out.println(
        "Next, your own data: examples/run export INPUT OUTPUT --select '*, to_tensor(...)'");
  }

  private void show(Dataset<Row> table) {
    out.println(table.showString(10, /* truncate= */ 0, /* vertical= */ false).indent(3));
  }
}
