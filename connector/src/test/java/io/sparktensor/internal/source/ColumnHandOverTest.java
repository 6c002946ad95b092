package io.sparktensor.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.internal.batch.ArrowMemory;
import io.sparktensor.internal.encode.RecordEncoder;
import io.sparktensor.internal.layout.RecordLayout;
import io.sparktensor.internal.layout.TfRecordOptions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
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

  @Test
  void otherWritesKeepTheirRows() {
    String input = newFolder();
    spark.sql("SELECT id, id AS part, array(id) AS xs FROM range(3)").write().parquet(input);
    Dataset<Row> scan = spark.read().parquet(input);
    Dataset<Row> scalars = scan.drop("xs");

    assertThat(planOfWrite(scalars, "")).contains("ColumnHandOver");
    assertThat(
            List.of(
                planOfWrite(scan, ""),
                planOfWrite(scalars.coalesce(1), ""),
                planOfWrite(scalars.where("id > 0"), ""),
                planOfWrite(scalars, "PARTITIONED BY (part)")))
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
    TfRecordOptions options = TfRecordOptions.parse(Map.of());
    RecordLayout layout = RecordLayout.forWriting(StructType.fromDDL("text STRING"), options);
    ConstantColumnVector text = new ConstantColumnVector(1000, DataTypes.StringType);
    text.setUtf8String(UTF8String.fromString("x".repeat(1 << 20)));

    try (RecordEncoder encoder = new RecordEncoder(layout, options, true, 1 << 28)) {
      assertThat(encoder.add(new ColumnarBatch(new ColumnVector[] {text}, 1000), 0, 1000)).isOne();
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
