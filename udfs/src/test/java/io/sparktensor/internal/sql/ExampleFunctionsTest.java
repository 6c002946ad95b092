package io.sparktensor.internal.sql;

import static io.sparktensor.TensorFunctions.feature_spec;
import static io.sparktensor.TensorFunctions.from_example;
import static io.sparktensor.TensorFunctions.to_example;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.TestSpark;
import io.sparktensor.internal.convert.SparkPlans;
import io.sparktensor.internal.options.TfRecordOptions;
import io.sparktensor.internal.vector.ArrowMemory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.TaskContext$;
import org.apache.spark.TaskContextImpl;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tensorflow.proto.Example;
import org.tensorflow.proto.SequenceExample;
import scala.Option;

class ExampleFunctionsTest {
  private final SparkSession spark = TestSpark.newSession();
  private final long memoryBefore = ArrowMemory.bytesInUse();

  @AfterEach
  void nothingLeaks() {
    assertThat(ArrowMemory.bytesInUse()).isEqualTo(memoryBefore);
  }

  private Dataset<Row> rows() {
    return spark
        .range(0, 5, 1, 1)
        .selectExpr(
            "nullif(id, 1) AS n",
            "repeat('x', id) AS text",
            "array_repeat(sequence(0, id), INT(id)) AS nested",
            "IF(id = 2, NULL, named_struct('f', FLOAT(id / 2))) AS inner",
            "map(id, date_from_unix_date(INT(id))) AS days");
  }

  private Object valueOf(String expression) {
    return spark.sql("SELECT " + expression + " FROM range(1)").head().get(0);
  }

  private Dataset<Row> recordsOf(Dataset<Row> rows, Map<String, String> options, Path folder) {
    rows.write().format("tfrecord").options(options).mode("append").save(folder.toString());
    return spark
        .read()
        .format("tfrecord")
        .option("recordType", "ByteArray")
        .load(folder.toString());
  }

  @ParameterizedTest
  @CsvSource({
    "recordType, Example, true",
    "recordType, Example, false",
    "recordType, SequenceExample, true",
    "encoding, ragged, false"
  })
  void rowsComeBack(String option, String value, boolean codegen) {
    TestSpark.withCodegen(spark, codegen);
    Map<String, String> options = Map.of(option, value);
    Column back =
        from_example(to_example(struct(col("*")), options), rows().schema().toDDL(), options);

    assertThat(rows().select(back.as("row")).select("row.*").collectAsList())
        .isEqualTo(rows().collectAsList());
  }

  @Test
  void resultsOutliveTheNextCall() {
    assertThat(
            valueOf(
                "STRING(transform(array('a', 'bc', STRING(id)), s -> from_example(to_example(struct(s)), 's STRING')))"))
        .isEqualTo("[{a}, {bc}, {0}]");
  }

  @Test
  void protobufReadsTheRecords() throws IOException {
    Example example =
        Example.parseFrom((byte[]) valueOf("to_example(named_struct('n', array(id, 8)))"));
    assertThat(example.getFeatures().getFeatureOrThrow("n").getInt64List().getValueList())
        .containsExactly(0L, 8L);
    assertThat(example.getUnknownFields().asMap()).isEmpty();

    String steps =
        "to_example(named_struct('n', array(array(id), array(id))), map('recordType', 'SequenceExample'))";
    assertThat(
            SequenceExample.parseFrom((byte[]) valueOf(steps))
                .getFeatureLists()
                .getFeatureListOrThrow("n")
                .getFeatureCount())
        .isEqualTo(2);
  }

  @Test
  void theBytesAreThoseOfTheDataSource(@TempDir Path folder) {
    assertThat(rows().select(to_example(struct(col("*")))).collectAsList())
        .isEqualTo(recordsOf(rows(), Map.of("embedSchema", "false"), folder).collectAsList());
  }

  @Test
  void aRecordWithItsOwnSchemaIsDecodedByIt(@TempDir Path folder) {
    Dataset<Row> records =
        recordsOf(spark.sql("SELECT array(0.1D) AS x"), Map.of("encoding", "tensor"), folder)
            .union(spark.sql("SELECT to_example(named_struct('x', array(0.5F)))"))
            .coalesce(1);

    assertThat(
            records
                .select(from_example(col("byteArray"), "x ARRAY<DOUBLE>").cast("string"))
                .collectAsList())
        .containsExactly(RowFactory.create("{[0.1]}"), RowFactory.create("{[0.5]}"));
  }

  @Test
  void aBatchRecordIsNotTakenForOneRow(@TempDir Path folder) {
    Dataset<Row> records = recordsOf(rows(), Map.of("recordType", "Batch"), folder);

    assertThatThrownBy(() -> records.select(from_example(col("byteArray"), "n BIGINT")).collect())
        .hasMessageContaining("a Batch record, of 5 rows");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMalformedRecordFailsUnlessTheModeIsLenient(boolean codegen) {
    TestSpark.withCodegen(spark, codegen);
    Dataset<Row> records =
        spark
            .range(0, 3, 1, 1)
            .selectExpr("IF(id = 0, X'FF', to_example(named_struct('n', sequence(id, 2)))) AS r");

    assertThatThrownBy(() -> records.select(from_example(col("r"), "n INT")).collect())
        .cause()
        .hasMessageContainingAll("from_example(", "not an Example", "mode=PERMISSIVE")
        .hasMessageNotContaining("ByteArray");
    assertThat(
            records
                .select(
                    from_example(col("r"), "n INT", Map.of("mode", "PERMISSIVE")).cast("string"))
                .collectAsList())
        .extracting(row -> row.getString(0))
        .containsExactly(null, null, "{2}");
  }

  @Test
  void aRowThatCannotBeWrittenNamesItsColumn() {
    assertThatThrownBy(() -> valueOf("to_example(named_struct('tokens', array(id, NULL)))"))
        .hasMessageContainingAll("to_example(", "`tokens`", "NULL");
    assertThat(valueOf("to_example(IF(id = 0, NULL, struct(id)))")).isNull();
  }

  @Test
  void aTaskKeepsItsMemoryUntilItEndsAndMayBeOutlived() {
    TfRecordOptions options = TfRecordOptions.parse(Map.of());
    StructType schema = StructType.fromDDL("n INT");
    Kernel kernel = new ToExample(schema, SparkPlans.write(schema, options));
    Object[] arguments = {new GenericInternalRow(new Object[] {7})};
    Object onTheDriver = kernel.call(arguments);
    assertThat(ArrowMemory.bytesInUse()).isEqualTo(memoryBefore);

    TaskContextImpl task = TaskContext$.MODULE$.empty();
    TaskContext$.MODULE$.setTaskContext(task);
    try {
      assertThat(kernel.call(arguments)).isEqualTo(onTheDriver);
      assertThat(ArrowMemory.bytesInUse()).isGreaterThan(memoryBefore);
      task.markTaskCompleted(Option.empty());
      assertThat(kernel.call(arguments)).isEqualTo(onTheDriver);
    } finally {
      TaskContext$.MODULE$.unset();
    }
  }

  @Test
  void featureSpecNeedsOnlyTheType() {
    Object expected = valueOf("feature_spec(named_struct('id', 1L))");
    assertThat(expected).asString().contains("\"id\": tf.io.FixedLenFeature([], tf.int64),");

    assertThat(spark.range(9).select(feature_spec(struct(col("*")))).head().get(0))
        .isEqualTo(expected);
    assertThat(valueOf("feature_spec(CAST(NULL AS STRUCT<id: BIGINT>))")).isEqualTo(expected);
    assertThat(valueOf("feature_spec(named_struct('id', id DIV 0))")).isEqualTo(expected);
    assertThat(valueOf("feature_spec((SELECT struct(*) FROM range(0) LIMIT 1))"))
        .isEqualTo(expected);
    assertThat(spark.sql("SELECT feature_spec(first(struct(*))) FROM range(0)").head().get(0))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          to_example(id)                                                 | must be a STRUCT
          to_example(NULL)                                               | must be a STRUCT
          to_example(struct(id), map('recordType', 'Batch'))             | Use Example or SequenceExample
          to_example(struct(X'00'), map('recordType', 'ByteArray'))      | Use Example or SequenceExample
          to_example(struct(id), map('shape.other', '2'))                | names no column
          from_example(X'', 'INT')                                       | must be a STRUCT
          from_example(X'', 'n INT', map('recordType', 'Batch'))         | Use Example or SequenceExample
          from_example(X'', 'n INTERVAL DAY')                            | has no TFRecord encoding
          from_example(X'', 'n INT', map('mode', 'quiet'))               | FAILFAST
          feature_spec(struct(id), map('recordType', 'Row'))             | SequenceExample
          feature_spec(struct(id), map('default.id', 'x'))               | a value that int64 holds
          feature_spec(struct(id), map('default', STRING(id)))           | Give a literal
          """)
  void isRefusedAtAnalysis(String call, String message) {
    assertThatThrownBy(() -> spark.sql("SELECT " + call + " FROM range(0)"))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aColumnOfTensorsBringsItsDTypeIfAsked() {
    String query =
        """
        SELECT feature_spec(struct(*), map('inheritLayout', '%s')) FROM (
          SELECT t, r FROM (SELECT to_tensor(array(id), 'uint8') AS t, to_ragged(array(array(id))) AS r FROM range(1)))""";
    String declared =
        """
        feature_spec(named_struct('t', X'', 'r', X''), map('encoding', 'serialized', 'dtype.t', 'uint8',
          'dtype.r', 'int64', 'raggedRank.r', '1'))""";

    assertThat(spark.sql(query.formatted(true)).head().get(0)).isEqualTo(valueOf(declared));
    assertThat(spark.sql(query.formatted(false)).head().get(0))
        .isEqualTo(valueOf("feature_spec(named_struct('t', X'', 'r', X''))"));
  }
}
