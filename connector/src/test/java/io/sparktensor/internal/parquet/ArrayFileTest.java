package io.sparktensor.internal.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which columns of a file are taken, and that a row's index finds its array. */
class ArrayFileTest {
  private static final String LIST =
      "optional group xs (LIST) { repeated group list { optional int32 element; } }";
  private static final StructField XS =
      DataTypes.createStructField("xs", DataTypes.createArrayType(DataTypes.IntegerType), true);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "true  | element          | item",
        "true  | optional         | required",
        "true  | element;         | element (INT_32);",
        "false | element;         | element (UINT_32);",
        "false | element;         | element (INT_16);",
        "false | element;         | element (DECIMAL(9, 2));",
        "false | element;         | element (DATE);",
        "false | int32            | int64",
        "false | int32            | float",
        "false | optional int32   | repeated int32",
        "false | optional group   | repeated group",
        "false | (LIST)           | ''",
        "false | group list       | group array",
        "false | group list       | group xs_tuple",
        "false | element;         | element; optional int32 other;",
        "false | group xs         | group XS",
        "false | group xs         | int32 XS; optional group xs",
        "false | group xs         | group ys"
      })
  void onlyAStandardListOfTheSameNameAndTypeIsTaken(boolean taken, String part, String instead) {
    assertThat(LIST).contains(part);
    assertThat(ArrayColumns.find(XS, schema(LIST.replace(part, instead))).isPresent())
        .isEqualTo(taken);
  }

  @Test
  void rowsAreFoundByIndexAcrossGapsAndRowGroups(@TempDir Path folder) throws IOException {
    var path = new org.apache.hadoop.fs.Path(folder.resolve("file").toUri());
    MessageType schema = schema(LIST);
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(path)
            .withType(schema)
            .withPageRowCountLimit(30)
            .withRowGroupSize(9000L)
            .build()) {
      for (int row = 0; row < 3000; row++) {
        Group record = new SimpleGroup(schema);
        Group list = record.addGroup("xs");
        IntStream.of(arrayOf(row)).forEach(value -> list.addGroup("list").add("element", value));
        writer.write(record);
      }
    }
    var reader = ParquetFileReader.open(HadoopInputFile.fromPath(path, new Configuration()));
    assertThat(reader.getRowGroups()).hasSizeGreaterThan(5);

    try (ArrayFile file = ArrayFile.of(reader, List.of(XS)).orElseThrow()) {
      assertReads(file, 1, 2, 3, 7, 98);
      assertReads(file, IntStream.range(99, 900).toArray());
      assertReads(file, 2400, 2998, 2999);
      assertThatThrownBy(() -> assertReads(file, 2998)).hasMessageContaining("out of turn");
    }
  }

  private static void assertReads(ArrayFile file, int... rows) throws IOException {
    try (var indices = new OnHeapColumnVector(rows.length, DataTypes.LongType)) {
      IntStream.of(rows).forEach(indices::appendLong);
      file.read(indices, rows.length);
    }
    for (int i = 0; i < rows.length; i++) {
      assertThat(file.vectors().get(0).getArray(i).toIntArray()).isEqualTo(arrayOf(rows[i]));
    }
  }

  private static int[] arrayOf(int row) {
    return IntStream.range(row, row + row % 23).toArray();
  }

  private static MessageType schema(String fields) {
    return MessageTypeParser.parseMessageType("message m { " + fields + " }");
  }
}
