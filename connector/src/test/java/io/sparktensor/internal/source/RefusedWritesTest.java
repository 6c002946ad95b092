package io.sparktensor.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What can be refused without the rows is refused before an overwrite deletes anything. */
class RefusedWritesTest extends SourceTestBase {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          compression=org.apache.hadoop.io.compress.GzipCodek      | class name of a Hadoop codec
          compression=org.apache.hadoop.io.compress.ZStandardCodec | does not work here
          shape.y=3                                                | names no column
          shape.x=268435456;pad.x=0                                | maxRecordBytes
          shape.x=40000000;pad.x=0;shape.z=40000000;pad.z=0        | maxRecordBytes
          shape.x=100000000;encoding=tensor;maxRecordBytes=1g      | maxTensorBytes
          """)
  void theOldFilesStay(String given, String message) {
    String folder = write("SELECT 1 AS old");
    Dataset<Row> rows = spark.sql("SELECT array(1F) AS x, array(1F) AS z");
    Map<String, String> options = options(given.split(";"));
    assertRefused(
        () -> rows.write().format("tfrecord").options(options).mode("overwrite").save(folder),
        message);
    assertThat(json(read(folder))).containsExactly("{'old':1}");
  }
}
