package io.sparktensor.examples.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpecCommandTest {
  @TempDir Path folder;

  private void append(String query, Map<String, String> options) {
    EmbeddedSpark.start()
        .sql(query)
        .write()
        .format("tfrecord")
        .options(options)
        .mode("append")
        .save(folder.toString());
  }

  @Test
  void printsWhatFeatureSpecGives() {
    String rows = "SELECT array(0.5F) AS x, id FROM range(0, 2, 1, 2)";
    Map<String, String> options =
        Map.of("recordType", "Batch", "compression", "gzip", "shape.x", "1");
    append(rows + " WHERE id < 0", options);
    append(rows, options);
    String map =
        "map('recordType', 'Batch', 'compression', 'gzip', 'shape.x', '1', 'default.id', '7')";

    assertThat(Run.of("spec", folder, "--option", "default.id=7").assertSucceeded().out())
        .isEqualTo(
            EmbeddedSpark.start()
                .sql("SELECT feature_spec(struct(*), " + map + ") FROM (" + rows + ")")
                .head()
                .getString(0));
  }

  @Test
  void refusesFilesThatDifferInMoreThanTheirCompression() {
    append("SELECT 1 AS n", Map.of());
    append("SELECT 1 AS n", Map.of("compression", "zlib"));
    Run.of("spec", folder).assertSucceeded();
    append("SELECT 1 AS n", Map.of("encoding", "tensor"));
    Run.of("spec", folder).assertOneLineError(1, "their columns or encodings", "part-");
  }

  @Test
  void filesWithNoSchemaHaveOnlyRawRecords() {
    append("SELECT 1 AS n", Map.of("embedSchema", "false"));

    Run.of("spec", folder).assertOneLineError(1, "has no embedded schema", "feature_spec");
    assertThat(Run.of("spec", folder, "--option", "recordType=ByteArray").assertSucceeded().out())
        .contains("\"byteArray\": serialized");
  }

  @Test
  void refusesAPathWithNoRecords() {
    Run.of("spec", folder).assertOneLineError(1, "There is no record at " + folder);
    Run.of("spec", folder.resolve("absent")).assertOneLineError(1, "There is no record at");
  }
}
