package io.sparktensor.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Files that released versions wrote, each beside its schema and rows. They are never changed:
 * every later version must read them as they are.
 */
class ReleasedFilesTest extends SourceTestBase {
  private static final Path RELEASES = Path.of("src/test/resources/released");

  private static final String EVERY_TYPE =
      """
      SELECT id, IF(id = 1, NULL, named_struct('yes', id = 0, 'y', -1Y, 's', 300S, 'i', 70000,
          'f', 0.5F, 'd', 0.1D, 'money', 12.34BD, 'whole', CAST(5 AS DECIMAL(20,0)), 'text', 'é',
          'bytes', X'ff00', 'day', DATE'2024-02-29', 'at', TIMESTAMP'2024-02-29 01:02:03.456',
          'local', TIMESTAMP_NTZ'2024-02-29 01:02:03')) AS scalars,
        named_struct('x', CAST(NULL AS INT)) AS hollow, IF(id = 1, NULL, slice(array(1, 2), 1, id)) AS flat,
        array(array(id), array()) AS nested, array(array(array('a'), array())) AS deep,
        map('k', array(1.5F)) AS lookup, array(named_struct('a', id, 'b', 'c')) AS items
      FROM range(3)""";
  private static final String GRID =
      "SELECT array(array(1F, 2F), array(3F, id)) AS a, array(id) AS b FROM range(2)";

  static Stream<Path> files() throws IOException {
    try (Stream<Path> all = Files.walk(RELEASES)) {
      return all.filter(file -> file.toString().contains(".tfrecord")).sorted().toList().stream();
    }
  }

  @ParameterizedTest
  @MethodSource("files")
  void stillReadsWhole(Path file) throws IOException {
    assertThat(describe(file)).isEqualTo(Files.readAllLines(expectation(file)));
  }

  /** Run once for a release, with {@code -Drelease.files=VERSION}; then check the rows by eye. */
  @Test
  @EnabledIfSystemProperty(named = "release.files", matches = ".+")
  void writeTheFilesOfThisRelease() throws IOException {
    Path folder = Files.createDirectories(RELEASES).resolve(System.getProperty("release.files"));
    Dataset<Row> vectors =
        spark
            .createDataFrame(
                List.of(RowFactory.create(Vectors.sparse(4, new int[] {1}, new double[] {0.5}))),
                new StructType().add("v", SQLDataTypes.VectorType()))
            .coalesce(1);
    Map<String, String> written = new TreeMap<>();
    written.put("example", write(EVERY_TYPE));
    written.put("example-gzip", write(EVERY_TYPE, "compression=gzip"));
    written.put("example-zlib", write(EVERY_TYPE, "compression=zlib"));
    written.put("example-no-schema", write(EVERY_TYPE, "embedSchema=false"));
    written.put("sequence-example", write(EVERY_TYPE, "recordType=SequenceExample"));
    written.put("batch", write(EVERY_TYPE, "recordType=Batch", "rowsPerRecord=2"));
    written.put("batch-shaped", write(GRID, "recordType=Batch", "shape.a=2,2", "dtype.a=bfloat16"));
    written.put("byte-array", write("SELECT X'00ff'", "recordType=ByteArray"));
    written.put("shaped", write(GRID, "shape.a=2,2", "shape.b=3", "pad.b=-1"));
    written.put("tensor", write(GRID, "encoding=tensor", "dtype.a=float16"));
    written.put("ragged", write(EVERY_TYPE, "encoding=ragged"));
    written.put("sequence", write(EVERY_TYPE, "recordType=SequenceExample", "encoding=sequence"));
    written.put(
        "serialized",
        write("SELECT X'08031200220407000000' AS t", "encoding=serialized", "dtype.t=int32"));
    written.put("sparse", write(vectors, "encoding=sparse"));
    written.put("vector", write(vectors, "encoding=tensor"));

    Files.createDirectory(folder);
    for (Map.Entry<String, String> entry : written.entrySet()) {
      Path part = parts(entry.getValue()).get(0);
      String suffix = part.toString().substring(part.toString().indexOf(".tfrecord"));
      Path file = Files.copy(part, folder.resolve(entry.getKey() + suffix));
      Files.write(expectation(file), describe(file));
      assertThat(describe(file)).hasSizeGreaterThan(1);
    }
  }

  private static Path expectation(Path file) {
    return file.resolveSibling(file.getFileName().toString().replaceAll("\\.tfrecord.*", ".txt"));
  }

  /** The schema, then each row. */
  private static List<String> describe(Path file) {
    boolean raw = file.getFileName().toString().startsWith("byte-array");
    Dataset<Row> rows = raw ? read(file.toString(), "recordType=ByteArray") : read(file.toString());
    return Stream.concat(Stream.of(types(rows)), json(rows).stream()).toList();
  }
}
