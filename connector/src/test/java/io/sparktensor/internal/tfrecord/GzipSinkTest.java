package io.sparktensor.internal.tfrecord;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GzipSinkTest {
  /** Random bytes are stored, skewed ones Huffman-coded, and repeated ones searched. */
  @ParameterizedTest
  @CsvSource({
    "256, 400000, 400000",
    "200, 400000, 400000",
    "256, 300, 400000",
    "256, 20000, 20000",
    "200, 20000, 20000",
    "256, 300, 20000"
  })
  void whicheverMethodIsChosenIsNearlyAsSmallAsTheJdksDefault(int alphabet, int period, int length)
      throws IOException {
    Random random = new Random(1);
    byte[] payload = new byte[length];
    for (int i = 0; i < payload.length; i++) {
      int fresh =
          alphabet == 256 ? random.nextInt(256) : random.nextInt(1 + random.nextInt(alphabet));
      payload[i] = i < period || random.nextInt(20) == 0 ? (byte) fresh : payload[i - period];
    }
    // The JDK's one stream would find a short payload again in its window.
    List<byte[]> payloads =
        length > 32 << 10 ? List.of(payload, payload, new byte[3]) : List.of(payload);

    byte[] ours = Payloads.markedGzip(payloads, 1, null);

    assertThat(
            Arrays.equals(
                new GZIPInputStream(new ByteArrayInputStream(ours)).readAllBytes(),
                Frames.of(payloads)))
        .isTrue();
    assertThat((double) ours.length).isLessThan(1.1 * Frames.gzip(Frames.of(payloads)).length);
  }
}
