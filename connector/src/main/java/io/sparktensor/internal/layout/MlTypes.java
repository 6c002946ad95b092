package io.sparktensor.internal.layout;

import io.sparktensor.internal.columns.SparkTypes;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Spark ML's vectors and matrices, known by name, since MLlib need not be on the class path. */
public final class MlTypes {
  /** The only classes that a file can lead to, by the names that files use for them. */
  private static final Map<String, String> VECTOR_CLASSES =
      Map.of(
          "ml_vector", "org.apache.spark.ml.linalg.VectorUDT",
          "mllib_vector", "org.apache.spark.mllib.linalg.VectorUDT");

  /** Stands for a vector in a file's schema when MLlib is absent. It is read as plain arrays. */
  static final DataType ABSENT_VECTOR = new StructType().add("\0vector", DataTypes.NullType);

  private MlTypes() {}

  public static boolean isVector(DataType type) {
    return SparkTypes.mlRank(type) == 1 || type.equals(ABSENT_VECTOR);
  }

  static boolean isMatrix(DataType type) {
    return SparkTypes.mlRank(type) == 2;
  }

  /** The name in a file of a vector type. */
  static String nameOf(DataType vector) {
    return vector.getClass().getName().contains(".mllib.") ? "mllib_vector" : "ml_vector";
  }

  /** The vector type that a file names, or null if the name is not one. */
  static @Nullable DataType vectorNamed(String name) {
    String className = VECTOR_CLASSES.get(name);
    return className == null ? null : Objects.requireNonNullElse(load(className), ABSENT_VECTOR);
  }

  /** The type of ML's vectors, or null without MLlib. */
  public static @Nullable DataType vector() {
    return load(Objects.requireNonNull(VECTOR_CLASSES.get("ml_vector")));
  }

  /** The type of ML's matrices, for callers that have met one. */
  public static DataType matrix() {
    return Objects.requireNonNull(load("org.apache.spark.ml.linalg.MatrixUDT"));
  }

  private static @Nullable DataType load(String className) {
    try {
      return Class.forName(className).asSubclass(DataType.class).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }
}
