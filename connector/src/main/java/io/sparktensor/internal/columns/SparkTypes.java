package io.sparktensor.internal.columns;

import io.sparktensor.tensor.DType;
import java.util.Set;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/** Which Spark types and which dtypes go together. */
public final class SparkTypes {
  private static final Set<String> ML_VECTORS =
      Set.of("org.apache.spark.ml.linalg.VectorUDT", "org.apache.spark.mllib.linalg.VectorUDT");
  private static final Set<String> ML_MATRICES =
      Set.of("org.apache.spark.ml.linalg.MatrixUDT", "org.apache.spark.mllib.linalg.MatrixUDT");

  private SparkTypes() {}

  /** Returns the smallest Spark type that holds every element of a dtype; for strings, BINARY. */
  public static DataType holding(DType dtype) {
    return switch (dtype) {
      case BOOL -> DataTypes.BooleanType;
      case INT8, QINT8 -> DataTypes.ByteType;
      case INT16, QINT16, UINT8, QUINT8 -> DataTypes.ShortType;
      case INT32, QINT32, UINT16, QUINT16 -> DataTypes.IntegerType;
      case INT64, UINT32 -> DataTypes.LongType;
      case UINT64 -> DataTypes.createDecimalType(20, 0);
      case FLOAT16, BFLOAT16, FLOAT32 -> DataTypes.FloatType;
      case FLOAT64 -> DataTypes.DoubleType;
      case COMPLEX64 -> complexOf(DataTypes.FloatType);
      case COMPLEX128 -> complexOf(DataTypes.DoubleType);
      case STRING, RESOURCE, VARIANT -> DataTypes.BinaryType;
    };
  }

  private static StructType complexOf(DataType part) {
    return new StructType().add("real", part).add("imag", part);
  }

  /** Returns the dtype of a scalar type where none is asked for, or null if it has none. */
  public static @Nullable DType defaultDType(DataType type) {
    if (type instanceof BooleanType) {
      return DType.BOOL;
    } else if (type instanceof ByteType) {
      return DType.INT8;
    } else if (type instanceof ShortType) {
      return DType.INT16;
    } else if (type instanceof IntegerType || type instanceof DateType) {
      return DType.INT32;
    } else if (type instanceof LongType || isTime(type)) {
      return DType.INT64;
    } else if (type instanceof FloatType) {
      return DType.FLOAT32;
    } else if (type instanceof DoubleType || type instanceof DecimalType) {
      return DType.FLOAT64;
    } else if (type instanceof StringType || type instanceof BinaryType) {
      return DType.STRING;
    }
    return type instanceof StructType struct ? complexDType(struct) : null;
  }

  private static @Nullable DType complexDType(StructType struct) {
    StructField[] parts = struct.fields();
    if (parts.length != 2
        || !parts[0].name().equalsIgnoreCase("real")
        || !parts[1].name().equalsIgnoreCase("imag")
        || !parts[0].dataType().equals(parts[1].dataType())) {
      return null;
    } else if (parts[0].dataType() instanceof FloatType) {
      return DType.COMPLEX64;
    }
    return parts[0].dataType() instanceof DoubleType ? DType.COMPLEX128 : null;
  }

  /** Returns whether a type is a date or a timestamp. */
  public static boolean isTime(DataType type) {
    return type instanceof DateType
        || type instanceof TimestampType
        || type instanceof TimestampNTZType;
  }

  /** Returns 1 for an ML vector, 2 for an ML matrix, and 0 for any other type. */
  public static int mlRank(DataType type) {
    String name = type.getClass().getName();
    if (ML_VECTORS.contains(name)) {
      return 1;
    }
    return ML_MATRICES.contains(name) ? 2 : 0;
  }

  /** Returns how many arrays deep a type is. */
  public static int depth(DataType type) {
    return type instanceof ArrayType array ? 1 + depth(array.elementType()) : 0;
  }

  /** Returns what lies beneath all the arrays of a type. */
  public static DataType innermost(DataType type) {
    return type instanceof ArrayType array ? innermost(array.elementType()) : type;
  }
}
