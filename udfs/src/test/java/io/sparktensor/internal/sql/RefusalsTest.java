package io.sparktensor.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sparktensor.TestSpark;
import java.util.List;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What users are told, and when. */
class RefusalsTest {
  private static Dataset<Row> select(SparkSession spark, String sql) {
    return spark
        .range(1)
        .selectExpr("*", "CAST(id AS STRING) AS text", "to_tensor(id) AS t")
        .selectExpr(sql);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          to_tensor()                               | to_tensor(value [, dtype [, layout]]): `value` is required
          to_tensor(id, NULL, NULL, NULL)           | too many arguments
          to_tensor(id, text)                       | `dtype` must be a constant STRING, the same for every row
          to_tensor(id, 'int4')                     | 'int4' is not supported. Use one of [bool,
          to_tensor(id, layout => 'packed')         | Use 'content' or 'fields'
          to_tensor(id, size => 1)                  | Argument 2 names no parameter
          to_tensor(map(id, id))                    | cannot hold MAP<BIGINT, BIGINT>
          to_tensor(x -> x)                         | `value` must be a value
          try_to_tensor(text, 'int32')              | no conversion from STRING to int32
          from_tensor(id, 'INT')                    | `tensor` must be a tensor (BINARY), not BIGINT
          from_tensor(t, NULL)                      | `type` is required
          try_from_tensor(t, 'MAP<INT, INT>')       | cannot be read as MAP<INT, INT>
          from_tensor(t, 'VARCHAR(3)')              | cannot be read as VARCHAR(3)
          from_example(t, 'c VARCHAR(3)')           | Use STRING
          from_example(t, 's ARRAY<STRUCT<c: CHAR(3)>>') | Use STRING
          tensor_from_bytes(t, 'string')            | fixed width
          tensor_fill(array(2, -1), id)             | `dims` has the negative size -1 at [1]
          tensor_fill(array(2), array(id))          | `value` must be a scalar
          tensor_reshape(t, array(1.0))             | ARRAY<INT> or ARRAY<BIGINT>
          to_ragged(array(id))                      | Use to_tensor
          to_ragged(array(array(id)), NULL, 2)      | must be from 1 to 1
          to_ragged(array(array(id)), NULL, 4294967297) | not 4294967297
          ragged_to_tensor(t, array(1))             | `default_value` must be a scalar
          """)
  void atAnalysis(String sql, String message) {
    assertThatThrownBy(() -> select(TestSpark.newSession(), sql))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          from_tensor(t, 'BOOLEAN')                       | from_tensor(t, 'BOOLEAN'): BOOLEAN does not hold int64
          to_tensor(array(array(id), array(id, id)))      | [1] has length 2, but those before it have length 1. Use to_ragged
          to_tensor(array(array(id, id), array(id, NULL))) | NULL at [1][1] of the value
          to_tensor(id + 300, 'uint8')                    | 300 does not fit uint8
          from_tensor(to_tensor(X'FF'), 'STRING')         | not UTF-8 text. Read the elements as BINARY
          from_tensor(to_tensor(16777217), 'FLOAT')       | does not hold the value 16777217
          from_tensor(to_tensor(100), 'DECIMAL(4,2)')     | does not hold the value 100
          tensor_from_bytes(X'010203', 'int16')           | 3 bytes do not make
          tensor_from_bytes(X'02', 'bool')                | A bool is 0 or 1
          tensor_bytes(to_tensor(text))                   | fixed width
          ragged_rank(t)                                  | Expected a ragged tensor, but found a dense tensor
          from_tensor(tensor_fill(array(1099511627776, 0), id), 'ARRAY<ARRAY<BIGINT>>') | maxTensorBytes
          from_tensor(tensor_fill(array(65536, 65536, 0), id), 'ARRAY<ARRAY<ARRAY<BIGINT>>>') | maxTensorBytes
          tensor_list_from_tensor(tensor_fill(array(1099511627776, 0), id)) | maxTensorBytes
          tensor_fill(array(1000000), repeat(text, 1000)) | maxTensorBytes
          tensor_constant_v1(array(text, repeat(text, 1000)), NULL, array(1000000)) | maxTensorBytes
          ragged_to_tensor(to_ragged(array(array(text))), repeat(text, 1000), array(1000, 1000)) | maxTensorBytes
          ragged_to_tensor(ragged_from_row_splits(tensor_fill(array(1099511627776, 0), id), to_tensor(array(0, 1099511627776))), 1, array(1, -1, 1)) | keeps its size
          """)
  void forARow(String sql, String message) {
    Dataset<Row> query = select(TestSpark.newSession(), sql);
    assertThat(TestSpark.refusalIn(catchThrowable(query::collectAsList)))
        .hasMessageContaining(message);
  }

  @Test
  void theSizeLimitIsASetting() {
    SparkSession spark = TestSpark.newSession();
    spark.conf().set("spark.tensor.maxTensorBytes", "1k");
    assertThat(select(spark, "length(tensor_bytes(tensor_fill(array(128), id)))").first().getInt(0))
        .isEqualTo(1024);
    assertThat(select(spark, "try_to_tensor(array_repeat(id, 129))").first().isNullAt(0)).isTrue();
    assertThat(
            TestSpark.refusalIn(
                catchThrowable(select(spark, "tensor_fill(array(129), id)")::first)))
        .hasMessageContaining("1032 bytes, but the limit is 1024");
    for (String wrong : List.of("2g", "0", "lots")) {
      spark.conf().set("spark.tensor.maxTensorBytes", wrong);
      assertThatThrownBy(() -> select(spark, "t"))
          .hasMessageContaining("spark.tensor.maxTensorBytes is '" + wrong + "'");
    }
  }
}
