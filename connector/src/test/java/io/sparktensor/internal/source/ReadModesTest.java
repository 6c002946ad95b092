package io.sparktensor.internal.source;

import static io.sparktensor.internal.source.Examples.bytes;
import static io.sparktensor.internal.source.Examples.example;
import static io.sparktensor.internal.source.Examples.longs;
import static io.sparktensor.internal.source.Examples.strings;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.internal.container.Frames;
import io.sparktensor.internal.container.MemoryFile;
import io.sparktensor.internal.convert.SparkPlans;
import io.sparktensor.internal.leaf.ReadRequest;
import io.sparktensor.internal.options.ReadMode;
import io.sparktensor.internal.record.RecordDecoder;
import io.sparktensor.internal.record.RecordScan;
import io.sparktensor.internal.vector.ColumnMemory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tensorflow.proto.Example;

class ReadModesTest extends SourceTestBase {
  private static final Example MALFORMED = example(Map.of("a", strings("kept?"), "n", longs(1, 2)));
  private static final byte[] FIRST = records(example(Map.of("a", strings("x"), "n", longs(1))));
  private static final byte[] FILE =
      Frames.concat(FIRST, records(MALFORMED, example(Map.of("a", strings("y"), "n", longs(3)))));
  private static final String SCHEMA = "a ARRAY<STRING>, n INT";

  @Test
  void failFastNamesTheFileTheOffsetAndTheColumn() throws IOException {
    String folder = files(Frames.gzip(FILE));

    assertRefused(
        () -> readAs(SCHEMA, folder).collect(), "byte " + FIRST.length + " of", "file0", "`n`");
  }

  @Test
  void dropMalformedLeavesNothingOfTheRecord() throws IOException {
    assertThat(json(readAs(SCHEMA, files(FILE), "mode=dropMalformed")))
        .containsExactly("{'a':['x'],'n':1}", "{'a':['y'],'n':3}");
  }

  @Test
  void permissiveKeepsItsBytes() throws IOException {
    String folder = files(FILE);
    String bytes = Base64.getEncoder().encodeToString(MALFORMED.toByteArray());

    assertThat(
            json(
                readAs(
                    SCHEMA + ", bad BINARY",
                    folder,
                    "mode=PERMISSIVE",
                    "columnNameOfCorruptRecord=bad")))
        .containsExactly("{'a':['x'],'n':1}", "{'bad':'" + bytes + "'}", "{'a':['y'],'n':3}");
    assertThat(types(read(folder, "mode=PERMISSIVE"))).endsWith(",_corrupt_record:binary");
    assertRefused(
        () -> readAs("_corrupt_record STRING", folder, "mode=PERMISSIVE").collect(), "BINARY");
  }

  @Test
  void ignoreCorruptFilesKeepsTheRowsBeforeTheDamage() throws IOException {
    String folder =
        files(Arrays.copyOf(FILE, FIRST.length + 5), "not a TFRecord file".getBytes(UTF_8));

    assertThat(json(read(folder, "ignoreCorruptFiles=true"))).containsExactly("{'a':'x','n':1}");
  }

  @Test
  void aLongBatchRecordIsSkippedWholeForItsLastRow() {
    String folder =
        write(
            "SELECT if(id = 49999, 1099511627776, id) AS n FROM range(0, 50010, 1, 1)",
            "recordType=Batch",
            "rowsPerRecord=50000");

    assertThat(readAs("n INT", folder, "mode=DROPMALFORMED").collectAsList()).hasSize(10);
    assertRefused(() -> readAs("n INT", folder).collect(), "byte 0 of", "1099511627776");
  }

  @Test
  void checksumsAreVerifiedUnlessTurnedOff() throws IOException {
    Path part = parts(write("SELECT id FROM range(3)")).get(0);
    byte[] bytes = Files.readAllBytes(part);
    bytes[bytes.length - 1] ^= 1;
    String file = Files.write(part, bytes).toString(); // Hadoop's .crc file is now wrong too.

    assertRefused(() -> read(file).count(), "checksum", file);
    assertThat(read(file, "mode=DROPMALFORMED").count()).isEqualTo(2);
    assertThat(read(file, "verifyChecksums=false").count()).isEqualTo(3);
    set("tensorflow.read.crc32check", false);
    assertThat(read(file).count()).isEqualTo(3);
  }

  /** The first record holds the layout, without which a tensor of strings would pass for bytes. */
  @ParameterizedTest
  @ValueSource(strings = {"encoding=tensor", "recordType=Batch"})
  void damageAnywhereLosesOneRecordAndNeverTheLayout(String option) throws IOException {
    byte[] whole =
        Files.readAllBytes(
            parts(write("SELECT concat('row', id) AS s FROM range(3)", option, "rowsPerRecord=1"))
                .get(0));
    List<byte[]> payloads = Frames.payloads(whole);
    StructType schema = StructType.fromDDL("s STRING");
    ReadRequest request =
        SparkPlans.read(
            schema, schema, SparkPlans.readSettings(Map.of(), spark.sessionState().conf()));

    for (int record = 0, at = 0; record < payloads.size(); record++) {
      List<String> others = new ArrayList<>(List.of("row0", "row1", "row2"));
      others.remove(record);
      for (int end = at + payloads.get(record).length + 16; at < end; at++) {
        byte[] file = whole.clone();
        file[at] ^= (byte) (1 << at % 8);
        assertThat(readLeniently(file, request)).as("byte %d", at).isEqualTo(others);
      }
    }
    whole[30] ^= 1;
    assertThat(json(read(files(whole), "mode=DROPMALFORMED")))
        .containsExactly("{'s':'row1'}", "{'s':'row2'}");
  }

  private static List<String> readLeniently(byte[] file, ReadRequest request) {
    try (ColumnMemory memory = new ColumnMemory("test")) {
      RecordDecoder decoder = new RecordDecoder(request, memory);
      try (RecordScan scan =
          new RecordScan(
              "file", MemoryFile.records(file).readAll(), ReadMode.DROPMALFORMED, decoder)) {
        decoder.load(scan, Long.MAX_VALUE);
      }
      return IntStream.range(0, decoder.rows())
          .mapToObj(row -> new String(decoder.columns().get(0).getBytes(row), UTF_8))
          .toList();
    }
  }
}
