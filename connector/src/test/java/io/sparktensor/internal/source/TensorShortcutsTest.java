package io.sparktensor.internal.source;

import static io.sparktensor.internal.source.Examples.bytes;
import static io.sparktensor.internal.source.Examples.example;
import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.internal.container.Frames;
import io.sparktensor.proto.TensorProtos;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tensors that are spelled the usual way take shortcuts, which must not show in what is read. */
class TensorShortcutsTest extends SourceTestBase {
  /** A dtype before the real one changes nothing, but rules the shortcuts out. */
  private static final byte[] OTHER_DTYPE = {0x08, 0x01};

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ragged | array(sequence(int(id % 3 - 1), int(id % 90)), array())",
        "ragged | array(array(array_repeat(id * id * id * id, int(id % 3)), array()), array())",
        "ragged | array_repeat(array_repeat(float(id), int(id % 3)), int(id % 4))",
        "ragged | array(array(id / 3), array())",
        "tensor | array_repeat(array(float(id), 1F), int(id / 300))",
        "tensor | tinyint(id % 100 - 50)",
        "tensor | smallint(id - 1000)",
        "tensor | float(id / 7)",
        "tensor | xxhash64(id)",
        "tensor | id / 7",
        "tensor | id % 3 = 0",
        "tensor | date_from_unix_date(int(id))",
        "tensor | repeat('x', int(id % 20))",
        "tensor | binary(repeat('x', int(id % 140)))",
        "tensor | binary(repeat('x', int(IF(id % 9 = 0, 16370 + id % 25, 240 + id % 25))))"
      })
  void damagedTensorsReadAsTheyDoTheGeneralWay(String encoding, String value) throws IOException {
    String query = "SELECT " + value + " AS t FROM range(2000)";
    List<byte[]> usual = new ArrayList<>();
    List<byte[]> general = new ArrayList<>();
    Random random = new Random(1);
    for (byte[] record : payloads(write(query, "encoding=" + encoding))) {
      byte[] tensor = Examples.featuresOf(record).get("t").getBytesList().getValue(0).toByteArray();
      assertThat(tensor).isEqualTo(TensorProtos.encode(TensorProtos.decode(tensor)));
      if (random.nextBoolean()) {
        int reach = value.startsWith("binary") ? Math.min(10, tensor.length) : tensor.length;
        tensor[1 + random.nextInt(reach - 1)] ^= (byte) (1 << random.nextInt(8));
      }
      usual.add(example("t", bytes(tensor)).toByteArray());
      general.add(example("t", bytes(Frames.concat(OTHER_DTYPE, tensor))).toByteArray());
    }
    String schema = spark.sql(query).schema().toDDL();
    String[] options = {"encoding=" + encoding, "mode=DROPMALFORMED"};

    assertThat(json(readAs(schema, files(Frames.of(usual)), options)))
        .hasSizeBetween(900, 1950)
        .isEqualTo(json(readAs(schema, files(Frames.of(general)), options)));
  }
}
