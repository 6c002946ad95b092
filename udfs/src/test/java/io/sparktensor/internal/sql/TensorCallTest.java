package io.sparktensor.internal.sql;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sparktensor.TensorFunctions;
import io.sparktensor.TestSpark;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Our expression among Spark's: optimized, compared, copied and compiled. */
class TensorCallTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT tensor_dtype(to_tensor(id, 'int8')), tensor_dtype(to_tensor(id, 'int16')) FROM range(1) | [[int8,int16]]
          SELECT tensor_show(to_tensor(array(nanvl(f, 0)))), tensor_show(to_tensor(nanvl(f, 0))) FROM (SELECT float(id + 1.5) AS f FROM range(1)) | [[dense float64 [1]: [1.5],dense float64 []: 1.5]]
          SELECT tensor_show(to_ragged(array(array(nanvl(f, 0))))), tensor_show(tensor_fill(array(1), nanvl(f, 0))) FROM (SELECT float(id + 1.5) AS f FROM range(1)) | [[ragged float64 [1, ?]: [[1.5]],dense float64 [1]: [1.5]]]
          SELECT from_example(to_example(named_struct('x', nanvl(f, 0))), 'x FLOAT').x FROM (SELECT float(id + 1.5) AS f FROM range(1)) | [[1.5]]
          SELECT string(transform(array(float(id + 1.5)), f -> tensor_show(to_tensor(nanvl(f, 0))))) FROM range(1) | [[[dense float64 []: 1.5]]]
          SELECT from_tensor(string(to_tensor(id + 1)), 'INT'), tensor_list_length(tensor_list(array(string(to_tensor(id))))), from_example(string(to_example(struct(id))), 'id INT').id FROM range(1) | [[1,1,0]]
          SELECT try_to_tensor(id + 127, 'int8') IS NULL FROM range(2) | [[false], [true]]
          SELECT count(try_to_tensor(id + 127, 'int8')) FROM range(2) | [[1]]
          SELECT id FROM range(2) WHERE isnotnull(try_to_tensor(id + 127, 'int8')) | [[0]]
          SELECT from_tensor(CASE WHEN id < 1 THEN to_tensor(id + 127, 'int8') END, 'INT') FROM range(2) | [[127], [null]]
          SELECT IF(id < 0, hex(to_tensor(300, 'int8')), 'lazy') FROM range(1) | [[lazy]]
          SELECT from_tensor(to_tensor(id % 2), 'INT') k, count(*) FROM range(3) GROUP BY to_tensor(id % 2) ORDER BY k | [[0,2], [1,1]]
          SELECT sum(from_tensor(to_tensor(id), 'INT') + from_tensor(to_tensor(id), 'INT')) FROM range(4) | [[12]]
          SELECT string(transform(transform(array(id, 7), x -> to_tensor(x)), t -> from_tensor(t, 'INT'))) FROM range(1) | [[[0, 7]]]
          SELECT a.id FROM range(3) a JOIN range(2, 5) b ON to_tensor(a.id) = to_tensor(b.id) | [[2]]
          SELECT explode(from_tensor(to_tensor(array(id, 5)), 'ARRAY<DECIMAL(30,1)>')) FROM range(1) | [[0.0], [5.0]]
          SELECT from_tensor(to_tensor(regexp_replace(concat(id, ' '), '\\\\s', '\\\\\\\\')), 'STRING') FROM range(1) | [[0\\]]
          SELECT to_tensor(NULL), to_ragged(NULL), tensor_fill(NULL, id), tensor_list(NULL) FROM range(1) | [[null,null,null,null]]
          SELECT tensor_show(to_tensor(array())), tensor_show(tensor_fill(array(), id)), tensor_list_length(tensor_list(array())) FROM range(1) | [[dense float32 [0]: [],dense int64 []: 0,0]]
          SELECT tensor_constant(1, NULL, IF(id = 0, NULL, array(1))) IS NULL FROM range(2) | [[true], [false]]
          SELECT tensor_dtype(ragged_row_splits(to_ragged(array(array(id)), splits_dtype => 'int32'))) FROM range(1) | [[int32]]
          SELECT string(from_tensor(tensor_list(array(to_ragged(array(array(id), array())), tensor_list_from_tensor(to_tensor(array(array(1)))))), 'ARRAY<ARRAY<ARRAY<INT>>>')) FROM range(1) | [[[[[0], []], [[1]]]]]
          """)
  void givesTheSameWithAndWithoutCodegen(String query, String rows) {
    for (boolean codegen : List.of(true, false)) {
      assertThat(TestSpark.withCodegen(TestSpark.newSession(), codegen).sql(query).collectAsList())
          .hasToString(rows);
    }
  }

  @Test
  void tryDoesNotHideTheErrorsOfItsArgument() {
    Dataset<Row> query =
        TestSpark.newSession()
            .sql("SELECT try_from_tensor(to_tensor(id + 300, 'int8'), 'INT') FROM range(1)");
    assertThat(TestSpark.refusalIn(catchThrowable(query::collectAsList)))
        .hasMessageContaining("300 does not fit");
  }

  @Test
  void looksAndCopiesLikeABuiltInFunction() {
    Dataset<Row> query = TestSpark.newSession().sql("SELECT to_tensor(id, 'int8') FROM range(1)");
    assertThat(query.columns()).containsExactly("to_tensor(id, int8)");
    assertThat(query.queryExecution().executedPlan().toString())
        .containsPattern("\\*\\(1\\) Project \\[to_tensor\\(id#\\d+L, int8\\)");
    assertThat(query.queryExecution().analyzed().toJSON()).contains("TensorCall");
    Expression alias = query.queryExecution().analyzed().expressions().head();
    assertThat(alias.children().head().clone()).isEqualTo(alias.children().head());
  }

  @Test
  void registersOnALiveSession() {
    SparkSession spark = TestSpark.newSession();
    spark.sessionState().functionRegistry().dropFunction(new FunctionIdentifier("to_tensor"));
    assertThatThrownBy(() -> spark.sql("SELECT to_tensor(1)"))
        .isInstanceOf(AnalysisException.class);
    TensorFunctions.register(spark);
    Column tensor = TensorFunctions.tensor_constant(array(col("id")), "half", null);
    assertThat(spark.range(1).select(TensorFunctions.tensor_show(tensor)).first().getString(0))
        .isEqualTo("dense float16 [1]: [0.0]");
  }

  @Test
  void longArraysFromParquetKeepTheirValuesAndTheirNulls(@TempDir Path folder) {
    SparkSession spark = TestSpark.newSession();
    String path = folder.resolve("arrays").toString();
    spark
        .range(200)
        .selectExpr(
            "id",
            "transform(sequence(0, id), i -> IF(id = 150 AND i = 131, NULL, float(i * id))) AS a")
        .write()
        .parquet(path);
    for (Dataset<Row> rows :
        List.of(spark.read().parquet(path), spark.read().parquet(path).repartition(1))) {
      Dataset<Row> changed =
          rows.selectExpr("id", "from_tensor(try_to_tensor(a), 'ARRAY<FLOAT>') <=> a AS same");
      assertThat(changed.collectAsList())
          .filteredOn(row -> !row.getBoolean(1))
          .hasToString("[[150,false]]");
      assertThat(
              TestSpark.refusalIn(catchThrowable(rows.selectExpr("to_tensor(a)")::collectAsList)))
          .hasMessageContaining("to_tensor(a): There is a NULL at [131]");
    }
  }
}
