package io.sparktensor.internal.source;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sparktensor.internal.layout.LayoutJson;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.Metadata;
import org.junit.jupiter.api.Test;

/** Shapes, dtypes and encodings come back as metadata, and a write can take them from there. */
class InheritedLayoutTest extends SourceTestBase {
  private static final String ROWS =
      """
      SELECT id, array(1F, 2F) AS emb, array(array(1), array(2, 3)) AS r,
        array(named_struct('x', 1.5F)) AS s, map('k', 0.5F) AS m FROM range(3)""";

  private static final String[] OPTIONS = {
    "shape.emb=2",
    "encoding.emb=tensor",
    "dtype.emb=float16",
    "encoding.r=ragged",
    "shape.s/x=1",
    "encoding.m/value=tensor",
    "dtype.m/value=bfloat16"
  };

  private static String metadata(Dataset<Row> rows, String column) {
    JsonNode tree = LayoutJson.tree(rows.schema().apply(column).metadata().json()).path("tensor");
    return Stream.of("encoding", "shape", "dtype")
        .filter(tree::has)
        .map(key -> tree.get(key).toString())
        .collect(joining(" "))
        .replace("\"", "");
  }

  private static byte[] bytes(String folder) throws IOException {
    return Files.readAllBytes(parts(folder).get(0));
  }

  @Test
  void anExportIsWrittenAgainAsItWasOnlyIfAsked() throws IOException {
    String first = write(ROWS, OPTIONS);

    assertThat(metadata(read(first), "emb")).isEqualTo("tensor [2] float16");
    assertThat(read(first).schema().apply("id").metadata()).isEqualTo(Metadata.empty());
    assertThat(bytes(write(read(first).where("id >= 0"), "inheritLayout=true")))
        .isEqualTo(bytes(first));
    assertThat(bytes(write(read(first)))).isEqualTo(bytes(write(ROWS)));
  }

  @Test
  void anOptionWinsAndWhatDoesNotSuitIsLeftBehind() {
    Dataset<Row> rows = read(write(ROWS, OPTIONS));

    assertThat(metadata(read(write(rows, "inheritLayout=true", "dtype.emb=float64")), "emb"))
        .isEqualTo("tensor [2] float64");
    assertThat(metadata(read(write(rows, "inheritLayout=true", "encoding.emb=feature")), "emb"))
        .isEqualTo("[2]");
    assertThat(
            metadata(
                read(write(rows.selectExpr("slice(emb, 1, 1) AS emb"), "inheritLayout=true")),
                "emb"))
        .isEmpty();
    Dataset<Row> batch =
        read(
            write(
                ROWS, "recordType=Batch", "dtype.emb=float16", "dtype.r=uint8", "raggedRank.r=2"));
    Dataset<Row> examples = read(write(batch, "inheritLayout=true"));
    assertThat(metadata(examples, "emb") + ", " + metadata(examples, "r"))
        .isEqualTo("tensor float16, ragged uint8");
  }

  @Test
  void filesThatDisagreeGiveNoMetadata() {
    String folder = write(ROWS, OPTIONS);
    append(folder, ROWS, "encoding.r=ragged");

    assertThat(metadata(read(folder), "emb")).isEmpty();
    assertThat(metadata(read(folder), "r")).isEqualTo("ragged");
  }

  @Test
  void anMlVectorBringsItsSizeOrItsEncoding() {
    Dataset<Row> vectors =
        new VectorAssembler()
            .setInputCols(new String[] {"id", "id"})
            .setOutputCol("v")
            .transform(spark.range(2));

    assertThat(metadata(read(write(vectors, "inheritLayout=true")), "v")).isEqualTo("[2]");
    Dataset<Row> sparse = read(write(vectors, "inheritLayout=true", "encoding.v=sparse"));
    assertThat(metadata(read(write(sparse, "inheritLayout=true")), "v")).isEqualTo("sparse");
  }

  @Test
  void badMetadataIsRefusedBeforeAnythingIsDeleted() {
    String folder = write(ROWS);
    Dataset<Row> rows =
        spark.sql(ROWS).withMetadata("emb", Metadata.fromJson("{\"tensor\": {\"shape\": [0]}}"));

    assertRefused(
        () ->
            rows.write()
                .format("tfrecord")
                .option("inheritLayout", true)
                .mode("overwrite")
                .save(folder),
        "`emb`",
        "metadata");
    assertThat(read(folder).count()).isEqualTo(3);
  }
}
