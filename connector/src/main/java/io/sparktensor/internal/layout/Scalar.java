package io.sparktensor.internal.layout;

import io.sparktensor.internal.columns.SparkTypes;
import io.sparktensor.internal.record.example.Kind;
import java.util.Arrays;
import java.util.Objects;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The kinds of value that a leaf holds, and the list that each goes into. */
public enum Scalar {
  BOOLEAN(Kind.INT64, 0, 1),
  BYTE(Kind.INT64, Byte.MIN_VALUE, Byte.MAX_VALUE),
  SHORT(Kind.INT64, Short.MIN_VALUE, Short.MAX_VALUE),
  INT(Kind.INT64, Integer.MIN_VALUE, Integer.MAX_VALUE),
  LONG(Kind.INT64, Long.MIN_VALUE, Long.MAX_VALUE),
  /** A decimal of scale 0. */
  WHOLE_DECIMAL(Kind.INT64),
  DECIMAL(Kind.FLOAT),
  FLOAT(Kind.FLOAT),
  DOUBLE(Kind.FLOAT),
  STRING(Kind.BYTES),
  BINARY(Kind.BYTES),
  /** A struct of {@code real} and {@code imag}; a leaf only when it is encoded as a tensor. */
  COMPLEX(Kind.NONE),
  /** The type of an untyped {@code NULL}, which is never written. */
  VOID(Kind.NONE);

  private final Kind kind;
  private final long min;
  private final long max;

  Scalar(Kind kind) {
    this(kind, 0, -1);
  }

  Scalar(Kind kind, long min, long max) {
    this.kind = kind;
    this.min = min;
    this.max = max;
  }

  /** The kind of a leaf's element type. */
  public static Scalar of(DataType type) {
    return Objects.requireNonNull(find(type), "not a leaf type");
  }

  static @Nullable Scalar find(DataType type) {
    if (type instanceof DecimalType decimal) {
      return decimal.scale() == 0 ? WHOLE_DECIMAL : DECIMAL;
    } else if (type instanceof StringType) {
      return STRING;
    } else if (type instanceof StructType struct) {
      return isComplex(struct) ? COMPLEX : null;
    }
    return switch (type.typeName()) {
      case "boolean" -> BOOLEAN;
      case "byte" -> BYTE;
      case "short" -> SHORT;
      case "integer", "date" -> INT;
      case "long", "timestamp", "timestamp_ntz" -> LONG;
      case "float" -> FLOAT;
      case "double" -> DOUBLE;
      case "binary" -> BINARY;
      case "void" -> VOID;
      default -> null;
    };
  }

  /** A tensor does not keep the names of the parts, so they must be those that come back. */
  private static boolean isComplex(StructType struct) {
    return SparkTypes.defaultDType(struct) != null
        && Arrays.equals(struct.fieldNames(), new String[] {"real", "imag"});
  }

  /** The list that holds it as a feature. */
  public Kind kind() {
    return kind;
  }

  /** Whether Spark stores it as one integer, as it does booleans, dates and timestamps. */
  public boolean isIntegral() {
    return min <= max;
  }

  /** Whether Spark stores it with the bytes that a tensor does. */
  public boolean isPrimitive() {
    return isIntegral() || this == FLOAT || this == DOUBLE;
  }

  /** The largest value of an integral kind. */
  public long max() {
    return max;
  }

  /** Whether it is integral, and this value fits. */
  public boolean holds(long value) {
    return value >= min && value <= max;
  }
}
