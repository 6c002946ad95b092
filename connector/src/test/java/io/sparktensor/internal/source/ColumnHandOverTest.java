package io.sparktensor.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.internal.convert.RowStager;
import io.sparktensor.internal.convert.SparkPlans;
import io.sparktensor.internal.options.TfRecordOptions;
import io.sparktensor.internal.record.RecordEncoder;
import io.sparktensor.internal.spark.FileScans;
import io.sparktensor.internal.vector.ArrowMemory;
import io.sparktensor.internal.vector.ColumnMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A write that takes its columns from a scan gives the files that it would give row by row. */
class ColumnHandOverTest extends SourceTestBase {
  private static final String SCALARS =
      """
      SELECT id, IF(id % 7 = 0, NULL, float(id / 3)) AS f, id / 7 AS d, id % 2 = 0 AS b,
        tinyint(id % 100) AS t, smallint(id) AS s, date_from_unix_date(int(id)) AS day,
        timestamp_micros(id) AS time, CAST(id AS DECIMAL(25, 2)) AS wide, CAST(id AS DECIMAL(9)) AS whole,
        IF(id % 5 = 0, NULL, repeat('x', IF(id BETWEEN 1500 AND 1530, 20000, id % 9))) AS text,
        binary(string(id % 11)) AS bytes
      FROM range(0, 2500, 1, 1)""";

  private static final String NESTED =
      """
      SELECT id, IF(id % 7 = 0, NULL, array_repeat(float(id), int(id % 5) + 1)) AS xs,
        array(id, IF(id % 900 = 3, NULL, 1)) AS holes, array_repeat(string(id), int(id % 3)) AS words,
        array(array(int(id)), array()) AS nested, map(string(id), id / 2) AS m,
        IF(id % 4 = 0, NULL, named_struct('a', id, 'b', 'x')) AS s
      FROM range(0, 2500, 1, 1)""";

  @ParameterizedTest
  @CsvSource({
    "parquet, recordType=Example, maxRecordsPerFile=0",
    "parquet, compression=gzip, maxRecordsPerFile=700",
    "parquet, recordType=Batch, maxRecordBytes=200k",
    "orc, recordType=Batch, rowsPerRecord=300",
    "tfrecord, encoding=tensor, maxRecordsPerFile=1000"
  })
  void theBytesAreThoseOfAWriteByRows(String format, String option, String another)
      throws IOException {
    String input = newFolder();
    spark.sql(SCALARS).write().format(format).save(input);
    set("spark.sql.parquet.columnarReaderBatchSize", 1000);
    Dataset<Row> scan = spark.read().format(format).load(input);

    assertThat(planOfWrite(scan, "")).contains("ColumnHandOver");
    String byColumns = write(scan, option, another);
    String byRows = write(scan.coalesce(1), option, another);

    assertThat(read(byColumns).count()).isEqualTo(2500);
    assertThat(contents(byColumns)).isEqualTo(contents(byRows));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "parquet  | *                                  | true                        | recordType=Example",
        "parquet  | *                                  | id % 3 > 0 AND xs[0] > 1    | maxRecordsPerFile=400",
        "parquet  | holes, id + 1 AS next, s AS t, m   | id < 5 OR id > 2100         | recordType=Batch",
        "parquet  | slice(xs, 1, 1) AS head, words, xs | size(words) > 1             | encoding=tensor",
        "parquet  | id, xs                             | size(xs) > 9                | recordType=Example",
        "orc      | xs, nested, upper(s.b) AS b        | s IS NOT NULL               | recordType=Batch",
        "tfrecord | xs, nested, m                      | id % 2 = 0                  | compression=gzip"
      })
  void arraysFiltersAndProjectionsGiveTheSameBytes(
      String format, String columns, String filter, String option) throws IOException {
    String input = newFolder();
    spark.sql(NESTED).write().format(format).option("nullElements", "zero").save(input);
    set("spark.sql.parquet.columnarReaderBatchSize", 1000);
    spark.read().format(format).load(input).createOrReplaceTempView("input");
    Dataset<Row> query = spark.sql("SELECT " + columns + " FROM input WHERE " + filter);

    set("spark.sql.orc.enableNestedColumnVectorizedReader", true);
    assertThat(planOfWrite(query, "")).contains("ColumnHandOver");
    String byColumns = write(query, option, "nullElements=zero");
    assertThat(contents(byColumns))
        .isEqualTo(contents(write(query.coalesce(1), option, "nullElements=zero")));
    assertThat(readAs("id BIGINT", byColumns).count()).isEqualTo(query.count());
  }

  @Test
  void longValuesAreScannedInSmallBatchesUnlessTheUserChose() throws IOException {
    String input = newFolder();
    spark.sql(SCALARS).write().parquet(input);
    Dataset<Row> scan = spark.read().parquet(input);

    assertThat(contents(write(scan))).isEqualTo(contents(write(scan.coalesce(1))));
    assertThat(batchesOf(scan)).isEqualTo(40);
    assertThat(batchesOf(scan.drop("bytes"))).isOne();
    assertThat(batchesOf(stored(scan.selectExpr("struct(array(id)) AS s")))).isEqualTo(10);
    assertThat(batchesOf(stored(scan.selectExpr("array(bytes) AS a")))).isEqualTo(40);
    set("spark.sql.parquet.columnarReaderBatchSize", 1000);
    assertThat(batchesOf(scan)).isEqualTo(3);
  }

  /** Integers are packed ahead unless there are many, as in the last row. */
  @ParameterizedTest
  @CsvSource({"INT, true", "BIGINT, true", "FLOAT, true", "DOUBLE, true", "BIGINT, false"})
  void arraysOfNumbersComeBackWhateverTheirLength(String type, boolean dictionary) {
    set("parquet.enable.dictionary", dictionary);
    set("spark.sql.files.openCostInBytes", 1);
    Dataset<Row> scan =
        stored(
            spark.sql(
                """
                SELECT id, xs, array(coalesce(xs, array()), array()) AS nested FROM (
                  SELECT id, IF(id %% 9 = 0, NULL, transform(array_repeat(0, IF(id = 599, 140000, int(id %% 70))),
                    (x, i) -> CAST(shiftleft(IF(id %% 50 = 1, -1, 1), int(id + i) %% 24) AS %s))) AS xs
                  FROM range(0, 600, 1, 1))"""
                    .formatted(type)));

    for (String encoding : List.of("feature", "ragged")) {
      String written = write(scan, "encoding.nested=" + encoding);
      assertThat(json(read(written))).isEqualTo(json(scan));
    }
  }

  private Dataset<Row> stored(Dataset<Row> rows) {
    String folder = newFolder();
    rows.write().parquet(folder);
    return spark.read().parquet(folder);
  }

  private static long batchesOf(Dataset<Row> scan) {
    FileSourceScanExec plan = (FileSourceScanExec) scan.select("*").queryExecution().sparkPlan();
    return FileScans.inCachedBatches(plan).executeColumnar().count();
  }

  @Test
  void aNullElementIsStillRefused() {
    String input = newFolder();
    spark.sql(NESTED).write().parquet(input);
    assertRefused(() -> write(spark.read().parquet(input).select("holes")), "`holes`", "NULL");
  }

  @Test
  void aNullCheckGuardsTheConditionsBeforeIt() {
    String input = newFolder();
    spark.sql("SELECT id, IF(id = 1, NULL, 'ab') AS s FROM range(3)").write().parquet(input);
    spark
        .udf()
        .register(
            "is_long", (UDF1<String, Boolean>) text -> text.length() > 1, DataTypes.BooleanType);

    Dataset<Row> query = spark.read().parquet(input).where("is_long(s) AND s IS NOT NULL");
    assertThat(read(write(query)).count()).isEqualTo(2);
  }

  @Test
  void otherWritesKeepTheirRows() {
    String input = newFolder();
    spark.sql("SELECT id, id AS part FROM range(3)").write().parquet(input);
    Dataset<Row> scan = spark.read().parquet(input);
    scan.createOrReplaceTempView("input");

    assertThat(planOfWrite(scan, "")).contains("ColumnHandOver");
    assertThat(
            List.of(
                planOfWrite(scan.coalesce(1), ""),
                planOfWrite(scan.where("rand() < 0.5"), ""),
                planOfWrite(scan.selectExpr("id", "monotonically_increasing_id() AS n"), ""),
                planOfWrite(scan.selectExpr("id + 1 AS next"), ""),
                planOfWrite(scan.where("id % 2 < (SELECT max(id) FROM input)"), ""),
                planOfWrite(scan, "PARTITIONED BY (part)")))
        .allMatch(plan -> plan.contains("WriteFiles") && !plan.contains("ColumnHandOver"));
  }

  @Test
  void aBadValueFailsTheWriteAndNamesItsColumn() throws IOException {
    String input = newFolder();
    String output = newFolder();
    spark
        .sql("SELECT IF(id = 50, 1e300, 1D) AS big FROM range(0, 99, 1, 1)")
        .write()
        .parquet(input);

    assertRefused(
        () -> spark.read().parquet(input).write().format("tfrecord").save(output), "`big`");
    assertThat(parts(output)).isEmpty();
  }

  /** As with a dictionary, the batch is small although its rows are not. */
  @Test
  void longValuesAreNotStagedByTheThousand() {
    StructType schema = StructType.fromDDL("text STRING");
    ConstantColumnVector text = new ConstantColumnVector(1000, DataTypes.StringType);
    text.setUtf8String(UTF8String.fromString("x".repeat(1 << 20)));
    Attribute column = spark.sql("SELECT '' AS text").queryExecution().analyzed().output().head();
    InternalRow first =
        ScannedRow.eachOf(
                new ColumnarBatch(new ColumnVector[] {text}, 1000),
                new ScanQuery(List.of(column), null, List.of(column)))
            .next();

    try (ColumnMemory memory = new ColumnMemory("test")) {
      RecordEncoder encoder =
          new RecordEncoder(
              SparkPlans.write(schema, TfRecordOptions.parse(Map.of())), true, memory);
      assertThat(new RowStager(schema, encoder, 1 << 28).add((ScannedRow) first, 0, 1000)).isOne();
      assertThat(ArrowMemory.bytesInUse()).isLessThan(4 << 20);
    }
  }

  private String planOfWrite(Dataset<Row> rows, String clause) {
    rows.createOrReplaceTempView("scanned");
    spark.sql(
        "CREATE TABLE target (%s) USING tfrecord %s LOCATION '%s'"
            .formatted(rows.schema().toDDL(), clause, newFolder()));
    try {
      return spark.sql("EXPLAIN INSERT INTO target SELECT * FROM scanned").first().getString(0);
    } finally {
      spark.sql("DROP TABLE target");
    }
  }

  private static List<ByteBuffer> contents(String folder) throws IOException {
    List<ByteBuffer> contents = new ArrayList<>();
    for (Path part : parts(folder)) {
      contents.add(ByteBuffer.wrap(Files.readAllBytes(part)));
    }
    return contents;
  }
}
