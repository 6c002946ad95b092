package io.sparktensor.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.Set;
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
}
