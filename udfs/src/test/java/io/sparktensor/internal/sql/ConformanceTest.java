package io.sparktensor.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.TestSpark;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every conformance case, by every route that an argument can take to a kernel. */
class ConformanceTest {
  private static final List<ConformanceCase> CASES = ConformanceCase.load(area -> true);
  private static final SparkSession SPARK = TestSpark.newSession();

  private static List<ConformanceBatch> parquet;

  @BeforeAll
  static void writeArguments(@TempDir Path folder) {
    assertThat(CASES).isNotEmpty();
    parquet = ConformanceBatch.ofParquet(SPARK, CASES, folder);
  }

  @Test
  void literalsFoldedAtPlanning() {
    assertPass(ConformanceBatch.ofLiterals(TestSpark.newSession(), CASES));
  }

  @ParameterizedTest(name = "codegen {0}")
  @ValueSource(booleans = {true, false})
  void literalsNotFolded(boolean codegen) {
    SparkSession spark = TestSpark.withCodegen(TestSpark.newSession(), codegen);
    spark
        .conf()
        .set(
            "spark.sql.optimizer.excludedRules",
            "org.apache.spark.sql.catalyst.optimizer.ConstantFolding");
    assertPass(ConformanceBatch.ofLiterals(spark, CASES));
  }

  @ParameterizedTest(name = "codegen {0}")
  @ValueSource(booleans = {true, false})
  void columnsFromParquet(boolean codegen) {
    TestSpark.withCodegen(SPARK, codegen);
    assertPass(parquet);
  }

  @Test
  void columnsFromCachedRows() {
    parquet.forEach(batch -> batch.input().cache());
    try {
      for (boolean codegen : List.of(true, false)) {
        TestSpark.withCodegen(SPARK, codegen);
        assertPass(parquet);
      }
    } finally {
      parquet.forEach(batch -> batch.input().unpersist());
    }
  }

  private static void assertPass(List<ConformanceBatch> batches) {
    assertThat(batches.stream().flatMap(batch -> batch.failures().stream())).isEmpty();
  }
}
