package io.sparktensor.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sparktensor.TestSpark;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.ml.linalg.DenseMatrix;
import org.apache.spark.ml.linalg.Matrices;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MlValuesTest {
  private static final SparkSession SPARK = TestSpark.newSession();
  private static final DenseMatrix MATRIX = new DenseMatrix(2, 3, new double[] {1, 0, 0, 5, 3, 0});

  private static Dataset<Row> column(DataType type, Object... values) {
    return SPARK.createDataFrame(
        Arrays.stream(values).map(value -> RowFactory.create(value)).toList(),
        new StructType().add("v", type));
  }

  private static List<String> show(Dataset<Row> rows, String tensor) {
    return rows.selectExpr("tensor_show(" + tensor + ")").collectAsList().stream()
        .map(row -> row.getString(0))
        .toList();
  }

  @Test
  void vectorsFromParquet(@TempDir Path folder) {
    Vector dense = Vectors.dense(new double[] {0, 2, 0});
    String path = folder.resolve("vectors").toString();
    column(SQLDataTypes.VectorType(), dense, dense.toSparse(), null).write().parquet(path);
    String expected = "dense float32 [3]: [0.0, 2.0, 0.0]";
    assertThat(show(SPARK.read().parquet(path), "to_tensor(v, 'float32')"))
        .containsExactly(expected, expected, null);
  }

  @Test
  void matricesInEveryForm() {
    Dataset<Row> rows =
        column(
            SQLDataTypes.MatrixType(),
            MATRIX,
            MATRIX.toDenseRowMajor(),
            MATRIX.toSparseColMajor(),
            MATRIX.toSparseRowMajor());
    assertThat(show(rows, "to_tensor(v)"))
        .hasSize(4)
        .containsOnly("dense float64 [2, 3]: [[1.0, 0.0, 3.0], [0.0, 5.0, 0.0]]");
    assertThat(show(rows, "to_ragged(v)"))
        .containsOnly("ragged float64 [2, ?]: [[1.0, 0.0, 3.0], [0.0, 5.0, 0.0]]");
    assertThat(show(column(SQLDataTypes.MatrixType(), Matrices.zeros(0, 3)), "to_tensor(v)"))
        .containsExactly("dense float64 [0, 3]: []");
  }

  @Test
  void theOlderLibrarysTypes() {
    Dataset<Row> vectors =
        column(
            new org.apache.spark.mllib.linalg.VectorUDT(),
            org.apache.spark.mllib.linalg.Vectors.sparse(2, new int[] {1}, new double[] {4}));
    Dataset<Row> matrices =
        column(
            new org.apache.spark.mllib.linalg.MatrixUDT(),
            org.apache.spark.mllib.linalg.Matrices.eye(1));
    assertThat(show(vectors, "to_tensor(v)")).containsExactly("dense float64 [2]: [0.0, 4.0]");
    assertThat(show(matrices, "to_tensor(v)")).containsExactly("dense float64 [1, 1]: [[1.0]]");
  }

  @Test
  void arraysOfVectors() {
    Dataset<Row> rows =
        column(
            DataTypes.createArrayType(SQLDataTypes.VectorType()),
            List.of(Vectors.dense(new double[] {1}), Vectors.zeros(2).toSparse()));
    assertThat(show(rows, "to_ragged(v)"))
        .containsExactly("ragged float64 [2, ?]: [[1.0], [0.0, 0.0]]");
    assertThat(TestSpark.refusalIn(catchThrowable(() -> show(rows, "to_tensor(v)"))))
        .hasMessageContaining("row at [1] has length 2");
  }

  @Test
  void aHugeSparseVectorIsRefusedBeforeItIsMadeDense() {
    Dataset<Row> rows =
        column(
            SQLDataTypes.VectorType(),
            Vectors.sparse(Integer.MAX_VALUE, new int[0], new double[0]));
    assertThat(TestSpark.refusalIn(catchThrowable(() -> show(rows, "to_tensor(v)"))))
        .hasMessageContaining("maxTensorBytes");
  }
}
