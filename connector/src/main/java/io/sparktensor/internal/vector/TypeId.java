package io.sparktensor.internal.vector;

import io.sparktensor.tensor.DType;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** The table of types: each one's name in SQL and in files, its dtype, and its Arrow type. */
public enum TypeId {
  BOOLEAN("boolean", DType.BOOL, ArrowType.Bool.INSTANCE),
  BYTE("tinyint", DType.INT8, new ArrowType.Int(8, true)),
  SHORT("smallint", DType.INT16, new ArrowType.Int(16, true)),
  INT("int", DType.INT32, new ArrowType.Int(32, true)),
  LONG("bigint", DType.INT64, new ArrowType.Int(64, true)),
  FLOAT("float", DType.FLOAT32, new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE)),
  DOUBLE("double", DType.FLOAT64, new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE)),
  BINARY("binary", DType.STRING, ArrowType.Binary.INSTANCE),
  STRING("string", DType.STRING, ArrowType.Utf8.INSTANCE),
  DATE("date", DType.INT32, new ArrowType.Date(DateUnit.DAY)),
  TIMESTAMP("timestamp", DType.INT64, new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC")),
  TIMESTAMP_NTZ("timestamp_ntz", DType.INT64, new ArrowType.Timestamp(TimeUnit.MICROSECOND, null)),
  /** The type of an untyped {@code NULL}. */
  VOID("void", null, ArrowType.Null.INSTANCE),
  DECIMAL("decimal", DType.FLOAT64, new ArrowType.Decimal(38, 0, 128)),
  ARRAY("array", null, ArrowType.List.INSTANCE),
  MAP("map", null, new ArrowType.Map(false)),
  STRUCT("struct", null, ArrowType.Struct.INSTANCE),
  ML_VECTOR("ml_vector", null, ArrowType.Struct.INSTANCE),
  MLLIB_VECTOR("mllib_vector", null, ArrowType.Struct.INSTANCE),
  /** Anything else, such as an interval. No value of it is ever held. */
  OTHER("other", null, ArrowType.Null.INSTANCE);

  final String label;
  final @Nullable DType dtype;

  @SuppressWarnings("ImmutableEnumChecker") // Arrow's types are immutable, but do not say so.
  final ArrowType arrowType;

  TypeId(String label, @Nullable DType dtype, ArrowType arrowType) {
    this.label = label;
    this.dtype = dtype;
    this.arrowType = arrowType;
  }

  /** Whether the name says all, as it does for every scalar but a decimal. */
  boolean isPlain() {
    return compareTo(DECIMAL) < 0;
  }
}
