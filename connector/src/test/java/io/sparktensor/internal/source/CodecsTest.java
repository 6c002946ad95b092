package io.sparktensor.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files of Hadoop's codecs give all their rows, or an error. */
class CodecsTest extends SourceTestBase {
  private static final String CODECS = "compression=org.apache.hadoop.io.compress.";

  @ParameterizedTest
  @ValueSource(strings = {"SnappyCodec", "Lz4Codec", "BZip2Codec"})
  void aCutStreamIsAnError(String codec) throws IOException {
    String folder =
        write("SELECT id, repeat(md5(string(id)), 10) AS s FROM range(1000)", CODECS + codec);
    assertThat(sum(read(folder), "id")).isEqualTo(499_500);
    Path part = parts(folder).get(0);
    byte[] whole = Files.readAllBytes(part);
    for (int length : new int[] {2, 4, 6, 9, whole.length / 2, whole.length - 5}) {
      Files.write(part, Arrays.copyOf(whole, length));
      assertRefused(() -> readAs("id BIGINT", folder).count(), part.toString());
    }
  }

  @Test
  void aRecordMayTakeSeveralChunks() {
    String folder = write("SELECT repeat('ab', 500000) AS s", CODECS + "SnappyCodec");
    assertThat(read(folder).first().getString(0)).isEqualTo("ab".repeat(500_000));
  }

  @Test
  void theFrameFormatOfLz4IsRead() throws IOException {
    Path file = temp.resolve("a.tfrecords.lz4");
    try (OutputStream out = new FramedLZ4CompressorOutputStream(Files.newOutputStream(file))) {
      out.write(records(Examples.example("n", Examples.longs(7))));
    }
    assertThat(json(read(file.toString()))).containsExactly("{'n':7}");
  }

  /** Lengths of 2 GB, a chunk that says it holds 1 GB, and the frame format of Snappy. */
  @ParameterizedTest
  @ValueSource(
      strings = {"7fffffff7ffffff0", "000000100000000680808080040a", "ff060000734e61507059"})
  void noLengthIsTrustedAndNoFileIsCalledDamaged(String hex) throws IOException {
    Path file = Files.write(temp.resolve("a.tfrecords.snappy"), HexFormat.of().parseHex(hex));
    assertRefused(() -> read(file.toString()), "a.tfrecords.snappy", "another format");
  }
}
