package io.sparktensor.internal.spark;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class SparkCompatTest {
  @Test
  void onlyAnOlderSparkIsRefused() {
    for (String version : List.of("3.5.0", "3.10.1", "4.0.0-preview2", "unknown")) {
      SparkCompat.checkVersion(version);
    }
    assertThatThrownBy(() -> SparkCompat.checkVersion("3.4.4"))
        .hasMessageContainingAll("Spark 3.5", "Spark 4.x", "3.4.4");
  }
}
