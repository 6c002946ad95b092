package io.sparktensor.internal.source;

import static io.sparktensor.internal.source.Examples.NO_KIND;
import static io.sparktensor.internal.source.Examples.bytes;
import static io.sparktensor.internal.source.Examples.example;
import static io.sparktensor.internal.source.Examples.featuresOf;
import static io.sparktensor.internal.source.Examples.floats;
import static io.sparktensor.internal.source.Examples.longs;
import static io.sparktensor.internal.source.Examples.sequence;
import static io.sparktensor.internal.source.Examples.steps;
import static io.sparktensor.internal.source.Examples.strings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.internal.container.Frames;
import io.sparktensor.tensor.TensorException;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What spark-tfrecord or spark-tensorflow-connector gets wrong, each with the right result. */
class OlderConnectorFaultsTest extends SourceTestBase {
  @Test
  void aDecimalKeepsItsPoint() throws IOException {
    String folder =
        write("SELECT CAST(12.34 AS DECIMAL(10,2)) AS d, array(CAST(12.34 AS DECIMAL(10,2))) AS a");

    assertThat(featuresOf(payloads(folder).get(0)))
        .isEqualTo(Map.of("d", floats(12.34f), "a", floats(12.34f)));
    assertThat(json(readAs("d DECIMAL(10,2), a ARRAY<DECIMAL(30,3)>", folder)))
        .containsExactly("{'d':12.34,'a':[12.340]}");
  }

  @Test
  void aNullElementIsAnError() {
    assertRefused(
        () -> write("SELECT array(1, NULL, 3) AS tokens"), "`tokens`", "nullElements=zero");
  }

  @Test
  void valuesAreNeitherCutNorWrapped() throws IOException {
    String folder =
        files(records(example(Map.of("many", longs(7, 8, 9), "big", longs((1L << 32) + 5)))));

    assertRefused(
        () -> readAs("many BIGINT", folder).collect(), "`many`", "file0", "byte 0", "array");
    assertRefused(() -> readAs("big INT", folder).collect(), "`big`", "file0", "4294967301");
    assertRefused(() -> readAs("big ARRAY<INT>", folder).collect(), "`big`", "file0", "4294967301");
  }

  @Test
  void anImageIsInferredAsBinary() throws IOException {
    byte[] jpeg = HexFormat.of().parseHex("ffd8ffe000104a46494600");
    Dataset<Row> rows = read(files(records(example("image", bytes(jpeg)))));

    assertThat(types(rows)).isEqualTo("image:binary");
    assertThat((byte[]) rows.first().get(0)).isEqualTo(jpeg);
  }

  @Test
  void noKindIsNullAndAnEmptyListIsEmpty() throws IOException {
    Dataset<Row> rows = read(files(records(example(Map.of("none", NO_KIND, "empty", floats())))));

    assertThat(types(rows)).isEqualTo("empty:array<float>,none:string");
    assertThat(json(rows)).containsExactly("{'empty':[]}");
  }

  @Test
  void inferenceLooksAtLaterFiles() throws IOException {
    Dataset<Row> rows =
        read(
            files(
                records(example("a", longs(1))),
                records(example(Map.of("a", longs(2, 3), "late", longs(4, 5))))));

    assertThat(json(rows)).containsExactlyInAnyOrder("{'a':[1]}", "{'a':[2,3],'late':[4,5]}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void firstFilesWithNoRecordsAreIgnored(String merge) throws IOException {
    String folder =
        files(
            new byte[0],
            Frames.gzip(new byte[0]),
            Frames.zlib(new byte[0]),
            records(example("a", longs(1))));

    assertThat(json(read(folder, "mergeSchema=" + merge))).containsExactly("{'a':1}");
  }

  @Test
  void featureListsAreReadWithNoOptions() throws IOException {
    String folder =
        files(
            records(
                sequence(Map.of("id", longs(1)), Map.of("clicks", steps(longs(1, 2), longs())))));

    assertThat(json(read(folder))).containsExactly("{'clicks':[[1,2],[]],'id':1}");
    assertThat(json(read(folder, "recordType=Example"))).containsExactly("{'id':1}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"SnappyCodec", "BZip2Codec"})
  void hadoopsOutputCompressionIsNotInherited(String codec) throws IOException {
    set("mapreduce.output.fileoutputformat.compress", true);
    set(
        "mapreduce.output.fileoutputformat.compress.codec",
        "org.apache.hadoop.io.compress." + codec);
    String folder = write("SELECT 1 AS a");

    assertThat(parts(folder).get(0).toString()).endsWith(".tfrecord");
    assertThat(featuresOf(payloads(folder).get(0))).isEqualTo(Map.of("a", longs(1)));
  }

  @Test
  void aWrongRecordTypeIsRefusedEvenWithNoRows() {
    assertThatThrownBy(() -> write("SELECT id FROM range(0)", "recordType=Exmaple"))
        .isInstanceOf(TensorException.class)
        .hasMessageContaining("Example, SequenceExample, Batch, ByteArray");
  }

  @Test
  void theirNamesAndOptionsWork() throws IOException {
    String folder = newFolder();
    spark
        .range(1)
        .coalesce(1)
        .write()
        .format("tfrecords")
        .options(
            options(
                "recordType=example",
                "writeLocality=distributed",
                "codec=org.apache.hadoop.io.compress.GzipCodec"))
        .save(folder);

    assertThat(parts(folder).get(0).toString()).endsWith(".tfrecord.gz");
    assertThat(json(spark.read().format("tfrecords").load(folder))).containsExactly("{'id':0}");
  }
}
