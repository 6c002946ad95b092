package io.sparktensor.examples.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The main job in four steps, each printed as it runs. */
final class QuickStart {
  private static final String TABLE =
      """
      SELECT * FROM VALUES
        (1, array(0.5F, 1.5F), array(array(7, 8), array(9))),
        (2, array(2.0F, 3.0F), array(array(4), array(), array(5, 6)))
        AS t(id, embedding, sentences)""";

  private static final String ENCODE =
      "SELECT id, to_tensor(embedding) AS embedding, to_ragged(sentences) AS sentences FROM docs";

  private final SparkSession spark;
  private final PrintWriter out;

  QuickStart(SparkSession spark, PrintWriter out) {
    this.spark = spark;
    this.out = out;
  }

  void run(Path folder) {
    out.println("1. A small table, `docs`:");
    Dataset<Row> docs = spark.sql(TABLE);
    docs.createOrReplaceTempView("docs");
    show(docs);

    out.println("2. Encode a dense and a ragged tensor. Each is a TensorProto in a BINARY column:");
    out.println("   " + ENCODE);
    Dataset<Row> encoded = spark.sql(ENCODE);
    show(
        encoded.selectExpr(
            "id", "tensor_show(embedding) AS embedding", "tensor_show(sentences) AS sentences"));

    out.println("3. Export it as TFRecord, one tf.train.Example for each row:");
    out.printf("   df.write().format(\"tfrecord\").save(\"%s\")%n%n", folder);
    encoded.coalesce(1).write().format("tfrecord").mode("overwrite").save(folder.toString());

    out.println("4. Read it back, and decode the tensors with from_tensor:");
    show(
        spark
            .read()
            .format("tfrecord")
            .load(folder.toString())
            .selectExpr(
                "id",
                "from_tensor(embedding, 'ARRAY<FLOAT>') AS embedding",
                "from_tensor(sentences, 'ARRAY<ARRAY<INT>>') AS sentences"));

    out.println(
        "Next, your own data: examples/run export INPUT OUTPUT --select '*, to_tensor(...)'");
  }

  private void show(Dataset<Row> table) {
    out.println(table.showString(10, /* truncate= */ 0, /* vertical= */ false).indent(3));
  }
}
