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
import org.junit.jupiter.params.provider.ValueSource;

/** What the conformance cases leave out: Spark's own types, NULLs, and the words of refusals. */
class FeatureFunctionsTest {
  private static final SparkSession SPARK = TestSpark.newSession();

  /** Each is true where {@code id} is 0. */
  private static final List<String> TRUTHS =
      List.of(
          "feature_hash(tinyint(id + 7), 99) = feature_hash('7', 99)",
          "feature_hash(CAST(id + 7 AS DECIMAL(18)), 99) = feature_hash(binary(string(id + 7)), 99)",
          "feature_lookup(smallint(id), array(-1, 5, 0)) = 2",
          "feature_lookup(id, array(0, -1, -1, 5), map('mask_token', '0', 'num_oov_indices', '2')) = 0",
          "feature_lookup(nullif(id, 0), array(1)) IS NULL",
          "feature_lookup(array(array(id, NULL), NULL), array(0)) <=> array(array(1L, NULL), NULL)",
          "feature_lookup(array(NULL), array(1)) <=> array(bigint(NULL))",
          "coalesce(feature_hash(NULL, 2), feature_cross(2, id, NULL)) IS NULL",
          "feature_tokenize(NULL) IS NULL",
          "feature_cross(99, id, 'a', binary('b')) = feature_cross(99, array(id), 'a', 'b')[0]",
          "feature_cross(99, array(NULL, id), array(1, 2)) <=> array(NULL, NULL, feature_cross(99, 0, 1), feature_cross(99, 0, 2))",
          "feature_multi_hot(array(id, NULL), 2) IS NULL",
          "feature_bucketize(id + 0.5BD, array(0.5, 0.6)) = 1",
          "feature_bucketize(id, array()) = 0",
          // By way of a double, this integer would round down.
          "feature_bucketize(id + 9007199791611905, array(9007200328482816D)) = 1",
          "feature_bucketize(id - 1e-40, array(0)) = 1",
          "feature_normalize(int(id + 3), 1, 4) = 1F",
          "feature_normalize(id + 1e-40, 0, 0) = 0F",
          "feature_tokenize(concat(id, ' B c'), map('ngrams', '3,1')) = array('0 b c', '0', 'b', 'c')",
          "feature_tokenize(concat(id, ' B c'), map('ngrams', '2,')) = array('0 b', 'b c')",
          "feature_tokenize(concat(id, ', B'), map('split', 'none')) = array('0 b')",
          "transform(array('a b', string(id)), t -> feature_tokenize(t)) = array(array('a', 'b'), array('0'))");

  private static Dataset<Row> select(SparkSession spark, String... expressions) {
    return spark.range(1).selectExpr(expressions);
  }

  @ParameterizedTest(name = "codegen {0}")
  @ValueSource(booleans = {true, false})
  void typesAndNulls(boolean codegen) {
    SparkSession spark = TestSpark.withCodegen(TestSpark.newSession(), codegen);
    Row row = select(spark, TRUTHS.toArray(String[]::new)).first();
    assertThat(TRUTHS).allMatch(truth -> Boolean.TRUE.equals(row.get(TRUTHS.indexOf(truth))));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          feature_hash(id / 2, 5)                        | Cast it to BIGINT or STRING
          feature_hash(id > 0, 5)                        | `value` is BOOLEAN
          feature_hash(id, id)                           | `num_bins` must be a constant BIGINT
          feature_hash(id, 5, map('slat', '1'))          | `slat` is not known here. Use mask_value, salt
          feature_hash(id, 5, map('salt', '1,2,3'))      | Give one or two
          feature_hash(id, 5, map('salt', ','))          | `salt` is
          feature_hash(id, 5, map('mask_value', ''))     | must be an integer
          feature_cross(5, id)                           | feature_cross(num_bins, a, b, ...): `b` is required
          feature_cross(5, id, id, array(array(id)))     | a scalar or a flat array
          feature_cross(5, id, id, c => id)              | Argument 4 names no parameter
          feature_lookup(id, array(1, NULL))             | `vocabulary` has a NULL at [1]
          feature_lookup(id, array('1'))                 | has '1', but the input holds integers
          feature_lookup('a', array(string(X'ff')))      | not UTF-8
          feature_lookup(id, array())                    | `vocabulary` is empty
          feature_lookup(id, array(1, 0), map('mask_token', '0')) | has the mask, 0
          feature_bucketize(id, array(double('NaN')))    | ascending order
          feature_bucketize('1', array(1))               | It must be numbers
          feature_normalize(id, 1e39, 1)                 | no finite float32
          feature_multi_hot(id, 1000000000)              | spark.tensor.maxTensorBytes
          feature_multi_hot(id, 2, 'one_hot')            | Use 'multi_hot' or 'count'
          feature_tokenize(id)                           | It must be a STRING
          feature_tokenize('', map('split', 'comma'))    | one of whitespace, character, none
          feature_tokenize('', map('ngrams', '0'))       | from 1 to 100
          """)
  void refusedAtAnalysis(String sql, String message) {
    assertThatThrownBy(() -> select(SPARK, sql))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          feature_lookup(id, array(1), map('num_oov_indices', '0')) | feature_lookup(id, array(1), map('num_oov_indices', '0')): 0 is not in the vocabulary
          feature_multi_hot(id - 1, 3)                              | The index -1 is not from 0 to 2
          feature_cross(9, sequence(id, 20), sequence(id, 20))      | needs 3528 bytes
          feature_tokenize(repeat(concat(id, ' '), 100))            | spark.tensor.maxTensorBytes
          """)
  void refusedForARow(String sql, String message) {
    SparkSession spark = TestSpark.newSession();
    spark.conf().set("spark.tensor.maxTensorBytes", "1k");
    Dataset<Row> query = select(spark, sql);
    assertThat(TestSpark.refusalIn(catchThrowable(query::collectAsList)))
        .hasMessageContaining(message);
  }

  @Test
  void generatedCodeBoxesNoScalar() {
    Dataset<Row> query =
        select(
            SPARK,
            "feature_hash(string(id), 5)",
            "feature_lookup(id, array(1))",
            "feature_cross(5, id, string(id))",
            "feature_bucketize(id, array(1))",
            "feature_normalize(id, 0, 1)");
    String code =
        org.apache.spark.sql.execution.debug.package$.MODULE$.codegenString(
            query.queryExecution().executedPlan());
    assertThat(code).contains(".encodeScalar(", ".fold(").doesNotContain("new Object[]");
  }
}
