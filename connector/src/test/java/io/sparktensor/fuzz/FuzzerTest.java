package io.sparktensor.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.tensor.TensorException;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the fuzz targets in working order, and their findings fixed. */
class FuzzerTest {
  private static final int MUTATIONS_OF_EACH_SEED = 5;

  static Set<String> targets() {
    return Fuzzer.TARGETS.keySet();
  }

  @ParameterizedTest
  @MethodSource("targets")
  void seedsWithOneByteChangedAreReadOrRefused(String name) {
    FuzzTarget target = Fuzzer.TARGETS.get(name).get();
    Random random = new Random(1);
    assertThat(target.seeds()).anyMatch(seed -> FuzzTarget.succeeds(() -> target.run(seed)));
    for (FuzzTarget.Input seed : target.seeds()) {
      for (int i = 0; i < MUTATIONS_OF_EACH_SEED; i++) {
        byte[] bytes = seed.toBytes();
        bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
        Fuzzer.run(target, bytes);
      }
    }
  }

  @Test
  void anEmbeddedSchemaThatRepeatsANameIsRefused() {
    String json =
        """
        {"recordType": "Example", "columns": [
          {"name": "s", "type": "int"},
          {"name": "s", "type": {"struct": [{"name": "i", "type": "int"}]}}]}
        """;

    assertThatThrownBy(
            () ->
                Sample.inferAndRead(Sample.embed(json, 0, new byte[0]), Sample.ALL.get(0).settings))
        .isInstanceOf(TensorException.class)
        .hasMessageContainingAll("embedded schema is not valid", "`s`");
  }
}
