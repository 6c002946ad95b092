package io.sparktensor.internal.tensorproto;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.tensor.DType;
import java.util.HexFormat;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RaggedRunsTest {
  @ParameterizedTest
  @ValueSource(strings = {"08151200", "0815120022", "081512002200", "08151200220100"})
  void aVariantWithNoContentIsLeftToTheGeneralReader(String hex) {
    byte[] message = HexFormat.of().parseHex(hex);

    assertThat(new RaggedRuns(1, DType.INT32, 1024).open(message, 0, message.length)).isFalse();
  }
}
