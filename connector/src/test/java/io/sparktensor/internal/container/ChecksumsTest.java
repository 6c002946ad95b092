package io.sparktensor.internal.container;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class ChecksumsTest {
  @Test
  void thePartsGiveTheChecksumOfTheWhole() {
    Random random = new Random(1);
    byte[] bytes = new byte[1 << 22];
    random.nextBytes(bytes);
    for (int i = 0; i < 500; i++) {
      int end = random.nextInt(1 << random.nextInt(23));
      int cut = random.nextInt(end + 1);

      assertThat(
              Checksums.concat(
                  Checksums.of(bytes, 0, cut), Checksums.of(bytes, cut, end), end - cut))
          .as("%d bytes, cut at %d", end, cut)
          .isEqualTo(Checksums.of(bytes, 0, end));
    }
  }
}
