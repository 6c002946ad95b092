package io.sparktensor.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.arrow.ArrowTensors;
import io.sparktensor.arrow.TfRecordReader;
import io.sparktensor.arrow.TfRecordWriter;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.RaggedTensorValue;
import io.sparktensor.tensor.Tensor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.util.ValueVectorUtility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The Arrow reader and writer agree with the data source. */
class ArrowFilesTest extends SourceTestBase {
  private final BufferAllocator allocator = new RootAllocator();

  @AfterEach
  void leavesNoMemory() {
    allocator.close();
  }

  @ParameterizedTest
  @CsvSource({
    "recordType=Example, compression=none",
    "recordType=SequenceExample, compression=gzip",
    "recordType=Batch, rowsPerRecord=7",
    "encoding=ragged, compression=zlib"
  })
  void aFileThatIsReadAndWrittenHasTheSameBytes(String option, String another) throws IOException {
    for (int seed = 0; seed < 6; seed++) {
      RandomTable table = new RandomTable(seed, option.endsWith("Batch"));
      Path file =
          parts(write(spark.createDataFrame(table.rows, table.schema).coalesce(1), option, another))
              .get(0);

      assertThat(copy(file, options(option, another)))
          .as("seed %d", seed)
          .isEqualTo(Files.readAllBytes(file));
    }
  }

  private byte[] copy(Path file, Map<String, String> options) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (ArrowReader reader = new TfRecordReader(file, allocator, Map.of("batchSize", "5"));
        TfRecordWriter writer = new TfRecordWriter(reader.getVectorSchemaRoot(), out, options)) {
      while (reader.loadNextBatch()) {
        // Arrow 12 finds no MapVector valid.
        reader.getVectorSchemaRoot().getFieldVectors().stream()
            .filter(vector -> !hasMap(vector.getField()))
            .forEach(ValueVectorUtility::validateFull);
        writer.writeBatch();
      }
      assertThat(reader.bytesRead()).isGreaterThanOrEqualTo(Files.size(file));
    }
    return out.toByteArray();
  }

  @Test
  void columnsHaveArrowsOwnTypesAndABatchCanBeKept() throws IOException {
    String query =
        """
        SELECT id = 0 AS b, concat('é', id) AS s, DATE'1970-01-03' AS d, TIMESTAMP_NTZ'2000-01-01 00:00:00' AS t,
          -12345678901234BD AS n, NULL AS nothing, map('k', id) AS m, array(named_struct('x', id)) AS xs
        FROM range(2)""";
    try (ArrowReader reader =
        new TfRecordReader(parts(write(query)).get(0), allocator, Map.of("batchSize", "1"))) {
      VectorSchemaRoot root = reader.getVectorSchemaRoot();
      assertThat(reader.loadNextBatch()).isTrue();
      try (VectorSchemaRoot first =
          new VectorSchemaRoot(root.getFieldVectors().stream().map(this::take).toList())) {
        assertThat(reader.loadNextBatch()).isTrue();
        assertThat(reader.loadNextBatch()).isFalse();
        assertThat(
                first.getFieldVectors().stream()
                    .map(vector -> vector.getMinorType() + " " + vector.getObject(0)))
            .containsExactly(
                "BIT true",
                "VARCHAR é0",
                "DATEDAY 2",
                "TIMESTAMPMICRO 2000-01-01T00:00",
                "DECIMAL -12345678901234",
                "NULL null",
                "MAP [{\"key\":\"k\",\"value\":0}]",
                "LIST [{\"x\":0}]");
      }
    }
  }

  private FieldVector take(FieldVector vector) {
    FieldVector taken = vector.getField().createVector(allocator);
    vector.makeTransferPair(taken).transfer();
    return taken;
  }

  private static boolean hasMap(Field field) {
    return field.getType() instanceof ArrowType.Map
        || field.getChildren().stream().anyMatch(ArrowFilesTest::hasMap);
  }

  @Test
  void vectorsOfTensorsAreWrittenAsArrays() throws IOException {
    Tensor matrix = Tensor.of(new int[][] {{1, 2}, {3, 250}});
    RaggedTensorValue ragged =
        RaggedTensorValue.of(Tensor.of(List.of("a", "b", "c")), Tensor.of(new long[] {0, 3, 3}));
    Path file = temp.resolve("tensors.tfrecord");
    try (VectorSchemaRoot root =
            VectorSchemaRoot.of(
                ArrowTensors.toVector(matrix.cast(DType.UINT8), "u", allocator),
                ArrowTensors.toFixedShapeVector(matrix.cast(DType.FLOAT16), "h", allocator),
                ArrowTensors.toVector(ragged, "r", allocator));
        TfRecordWriter writer = new TfRecordWriter(root, Files.newOutputStream(file))) {
      writer.writeBatch();
    }

    assertThat(json(read(file.toString())))
        .containsExactly(
            "{'u':[1,2],'h':[1.0,2.0],'r':['YQ==','Yg==','Yw==']}",
            "{'u':[3,250],'h':[3.0,250.0],'r':[]}");
  }

  @Test
  void badFilesAndOptionsAreRefused() throws IOException {
    Path file = parts(write("SELECT id FROM range(100)")).get(0);
    assertRefused(() -> new TfRecordReader(file, allocator, Map.of("batchsiz", "1")), "batchsiz");
    assertRefused(() -> copy(file, Map.of("shape.x", "2")), "shape.x");
    assertRefused(
        () -> copy(file, Map.of("compression", "org.apache.hadoop.io.compress.SnappyCodec")),
        "need Spark");
    assertRefused(
        () -> copy(parts(write("SELECT string(X'FF') AS s")).get(0), Map.of()), "`s`", "UTF-8");

    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 1000));
    assertRefused(() -> copy(file, Map.of()), file.toString(), "byte");
  }
}
