package io.sparktensor.internal.infer;

import io.sparktensor.internal.columns.SparkTypes;
import io.sparktensor.internal.layout.MlTypes;
import io.sparktensor.internal.layout.Types;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The narrowest type that holds the values of two others exactly. */
final class TypeMerge {
  private static final List<DataType> INTEGERS =
      List.of(DataTypes.ByteType, DataTypes.ShortType, DataTypes.IntegerType, DataTypes.LongType);
  private static final List<DataType> FLOATS = List.of(DataTypes.FloatType, DataTypes.DoubleType);
  private static final List<DataType> BYTES = List.of(DataTypes.StringType, DataTypes.BinaryType);

  private final String leftFile;
  private final String rightFile;
  private final UnaryOperator<String> fold;

  private TypeMerge(String leftFile, String rightFile, UnaryOperator<String> fold) {
    this.leftFile = leftFile;
    this.rightFile = rightFile;
    this.fold = fold;
  }

  /** Merges, or refuses with both files' names. Fields match if {@code fold} makes them equal. */
  static TypeInFile merge(
      String key, TypeInFile left, TypeInFile right, UnaryOperator<String> fold) {
    return left.as(
        new TypeMerge(left.file(), right.file(), fold).merge(key, left.type(), right.type()));
  }

  /** Whether values of a type that inference never gives are inferred as {@code inferred}. */
  static boolean isWrittenAs(DataType declared, DataType inferred) {
    if (MlTypes.isVector(declared)) {
      return inferred instanceof FloatType;
    }
    boolean encoded =
        declared instanceof BooleanType
            || declared instanceof DecimalType
            || SparkTypes.isTime(declared);
    return encoded && inferred instanceof LongType;
  }

  private DataType merge(String key, DataType left, DataType right) {
    if (left.equals(right) || right instanceof NullType) {
      return left;
    } else if (left instanceof NullType) {
      return right;
    } else if (left instanceof StructType a && right instanceof StructType b) {
      return mergeFields(key.isEmpty() ? "" : key + "/", a, b);
    } else if (left instanceof ArrayType a && right instanceof ArrayType b) {
      return Types.nest(merge(key, a.elementType(), b.elementType()), 1);
    } else if (left instanceof MapType a && right instanceof MapType b) {
      return DataTypes.createMapType(
          merge(key + "/key", a.keyType(), b.keyType()),
          merge(key + "/value", a.valueType(), b.valueType()));
    }
    DataType wider = widen(left, right);
    if (wider == null) {
      throw InferErrors.cannotMerge(
          key, new TypeInFile(left, leftFile), new TypeInFile(right, rightFile));
    }
    return wider;
  }

  private static @Nullable DataType widen(DataType left, DataType right) {
    for (List<DataType> ladder : List.of(INTEGERS, FLOATS, BYTES)) {
      if (ladder.contains(left) && ladder.contains(right)) {
        return ladder.get(Math.max(ladder.indexOf(left), ladder.indexOf(right)));
      }
    }
    if (left instanceof DecimalType a && right instanceof DecimalType b) {
      int scale = Math.max(a.scale(), b.scale());
      int precision = scale + Math.max(a.precision() - a.scale(), b.precision() - b.scale());
      return precision <= DecimalType.MAX_PRECISION() ? new DecimalType(precision, scale) : null;
    }
    // As for a key with both kinds: an integer that a double cannot hold is refused when read.
    boolean mixed =
        (INTEGERS.contains(left) && FLOATS.contains(right))
            || (FLOATS.contains(left) && INTEGERS.contains(right));
    return mixed ? DataTypes.DoubleType : null;
  }

  private StructType mergeFields(String prefix, StructType left, StructType right) {
    Map<String, StructField> fields = new LinkedHashMap<>();
    for (StructType struct : List.of(left, right)) {
      for (StructField field : struct.fields()) {
        fields.merge(
            fold.apply(field.name()),
            field,
            (a, b) -> Types.field(a.name(), merge(prefix + a.name(), a.dataType(), b.dataType())));
      }
    }
    return new StructType(fields.values().toArray(StructField[]::new));
  }
}
