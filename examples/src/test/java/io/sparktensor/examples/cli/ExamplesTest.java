package io.sparktensor.examples.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExamplesTest {
  @TempDir Path folder;

  @Test
  void theQuickStartRunsTwiceAndFitsAScreen() {
    String first = Run.of().assertSucceeded().out();

    assertThat(first)
        .containsSubsequence("5. Read it back", "|2      |1.0 |[0.5, 1.5]", "[[4], [], [5, 6]]");
    assertThat(first.lines()).hasSizeLessThanOrEqualTo(40);
    assertThat(Run.of().assertSucceeded().out()).isEqualTo(first);
  }

  @Test
  void batchFeaturesHoldsDenseAndRaggedTensors() {
    Path output = folder.resolve("out");
    Run.of("job", "BatchFeatures", output).assertSucceeded();

    assertThat(
            Run.json(
                Run.read(output)
                    .where("id = 1")
                    .selectExpr(
                        "from_tensor(profile, 'ARRAY<FLOAT>') AS profile",
                        "from_tensor(baskets, 'ARRAY<ARRAY<INT>>') AS baskets",
                        "label")))
        .containsExactly("{\"profile\":[0.25,0.0],\"baskets\":[[11,12],[13]],\"label\":false}");
  }

  @Test
  void paddedTokensArePaddedAndCutLikeTheirMask() {
    Path output = folder.resolve("out");
    Run.of("job", "PaddedTokens", output).assertSucceeded();

    assertThat(
            Run.json(
                Run.read(output)
                    .where("attention_mask = transform(input_ids, id -> int(id > 0))")
                    .selectExpr("attention_mask AS mask")))
        .containsExactlyInAnyOrder(
            "{\"mask\":[1,1,1,0,0,0]}", "{\"mask\":[1,1,1,1,1,1]}", "{\"mask\":[1,0,0,0,0,0]}");
  }

  @Test
  void streamingExportGoesOnFromItsCheckpoint() {
    Run.of("job", "StreamingExport", folder).assertSucceeded();
    Run.of("job", "StreamingExport", folder).assertSucceeded();

    assertThat(
            Run.json(
                Run.read(folder.resolve("export"))
                    .where("sensor = 2")
                    .selectExpr("from_tensor(samples, 'ARRAY<FLOAT>') AS samples")))
        .containsExactly("{\"samples\":[2.0,2.5,3.0]}", "{\"samples\":[2.0,2.5,3.0]}");
  }
}
