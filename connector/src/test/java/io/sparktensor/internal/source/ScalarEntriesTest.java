package io.sparktensor.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.proto.TensorProtos;
import io.sparktensor.tensor.Tensor;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A scalar's entry is written one way while all its lengths take one byte, and another beyond. */
class ScalarEntriesTest extends SourceTestBase {
  private static final int LONGEST = 135;

  @ParameterizedTest
  @ValueSource(strings = {"feature", "tensor"})
  void stringsOfEveryLength(String encoding) throws IOException {
    String columns =
        IntStream.rangeClosed(0, LONGEST)
            .mapToObj(n -> "IF(id = 1, NULL, repeat('x', %d)) AS c%d".formatted(n, n))
            .collect(Collectors.joining(", "));
    String query = "SELECT " + columns + " FROM range(0, 3, 1, 1)";
    String folder = write(query, "encoding=" + encoding);
    List<byte[]> records = payloads(folder);

    assertThat(Examples.featuresOf(records.get(1))).isEmpty();
    for (int n = 0; n <= LONGEST; n++) {
      byte[] value =
          Examples.featuresOf(records.get(2)).get("c" + n).getBytesList().getValue(0).toByteArray();
      byte[] text =
          encoding.equals("tensor") ? ((Tensor) TensorProtos.decode(value)).getBytes(0) : value;
      assertThat(text).isEqualTo("x".repeat(n).getBytes(UTF_8));
    }
    assertThat(json(read(folder))).isEqualTo(json(spark.sql(query)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"feature", "tensor"})
  void numbersUnderKeysOfEveryLength(String encoding) throws IOException {
    String columns =
        IntStream.rangeClosed(1, LONGEST)
            .mapToObj(n -> "nullif(id, 0) AS " + "k".repeat(n))
            .collect(Collectors.joining(", "));
    String query = "SELECT " + columns + " FROM range(-1, 2, 1, 1)";
    String folder = write(query, "encoding=" + encoding);

    assertThat(payloads(folder))
        .map(record -> Examples.featuresOf(record).size())
        .containsExactly(LONGEST, 0, LONGEST);
    assertThat(json(read(folder))).isEqualTo(json(spark.sql(query)));
  }

  @Test
  void aShortTensorObeysALowLimit() {
    String query = "SELECT repeat('x', 50) AS s";
    String folder = write(query, "encoding=tensor");
    set("spark.tensor.maxTensorBytes", 20);

    assertRefused(() -> write(query, "encoding=tensor"), "`s`", "maxTensorBytes");
    assertRefused(() -> read(folder).collect(), "`s`", "maxTensorBytes");
  }
}
