package io.sparktensor.internal.convert;

import io.sparktensor.internal.vector.MlVectors;
import io.sparktensor.internal.vector.Type;
import io.sparktensor.internal.vector.TypeId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.jspecify.annotations.Nullable;

/** Spark's types as ours, and back. ML's are known by name, since MLlib need not be there. */
public final class SparkTypes {
  private static final Map<TypeId, DataType> PLAIN =
      Map.ofEntries(
          Map.entry(TypeId.BOOLEAN, DataTypes.BooleanType),
          Map.entry(TypeId.BYTE, DataTypes.ByteType),
          Map.entry(TypeId.SHORT, DataTypes.ShortType),
          Map.entry(TypeId.INT, DataTypes.IntegerType),
          Map.entry(TypeId.LONG, DataTypes.LongType),
          Map.entry(TypeId.FLOAT, DataTypes.FloatType),
          Map.entry(TypeId.DOUBLE, DataTypes.DoubleType),
          Map.entry(TypeId.BINARY, DataTypes.BinaryType),
          Map.entry(TypeId.STRING, DataTypes.StringType),
          Map.entry(TypeId.DATE, DataTypes.DateType),
          Map.entry(TypeId.TIMESTAMP, DataTypes.TimestampType),
          Map.entry(TypeId.TIMESTAMP_NTZ, DataTypes.TimestampNTZType),
          Map.entry(TypeId.VOID, DataTypes.NullType));

  /** The only classes that a file can lead to. */
  private static final Map<TypeId, String> VECTORS =
      Map.of(
          TypeId.ML_VECTOR, "org.apache.spark.ml.linalg.VectorUDT",
          TypeId.MLLIB_VECTOR, "org.apache.spark.mllib.linalg.VectorUDT");

  private static final Set<String> MATRICES =
      Set.of("org.apache.spark.ml.linalg.MatrixUDT", "org.apache.spark.mllib.linalg.MatrixUDT");

  private SparkTypes() {}

  /** An ML matrix is an array of its rows, and any other user-defined type what stores it. */
  public static Type fromSpark(DataType type) {
    if (type instanceof StructType struct) {
      return Type.struct(
          List.of(struct.fieldNames()),
          Stream.of(struct.fields()).map(field -> fromSpark(field.dataType())).toList());
    } else if (type instanceof ArrayType array) {
      return fromSpark(array.elementType()).nest(1);
    } else if (type instanceof MapType map) {
      return Type.map(fromSpark(map.keyType()), fromSpark(map.valueType()));
    } else if (type instanceof DecimalType decimal) {
      return Type.decimal(decimal.precision(), decimal.scale());
    } else if (type instanceof UserDefinedType<?> udt) {
      return keyOf(VECTORS, udt.getClass().getName())
          .map(MlVectors::type)
          .orElseGet(() -> isMatrix(udt) ? Type.DOUBLE.nest(2) : fromSpark(udt.sqlType()));
    }
    return keyOf(PLAIN, type instanceof StringType ? DataTypes.StringType : type)
        .map(Type::of)
        .orElseGet(() -> Type.other(type.sql()));
  }

  private static <T> Optional<TypeId> keyOf(Map<TypeId, T> table, T value) {
    return table.keySet().stream().filter(id -> value.equals(table.get(id))).findAny();
  }

  public static DataType toSpark(Type type) {
    return switch (type.id()) {
      case DECIMAL -> new DecimalType(type.precision(), type.scale());
      case ARRAY -> DataTypes.createArrayType(toSpark(type.child(0)));
      case MAP ->
          DataTypes.createMapType(toSpark(type.child(0).child(0)), toSpark(type.child(0).child(1)));
      case STRUCT ->
          new StructType(
              IntStream.range(0, type.names().size())
                  .mapToObj(i -> field(type.names().get(i), toSpark(type.child(i))))
                  .toArray(StructField[]::new));
      case ML_VECTOR, MLLIB_VECTOR -> Objects.requireNonNull(loadVector(type.id()));
      default -> Objects.requireNonNull(PLAIN.get(type.id()));
    };
  }

  public static boolean hasMlVectors() {
    return loadVector(TypeId.ML_VECTOR) != null;
  }

  private static @Nullable DataType loadVector(TypeId library) {
    try {
      Class<?> udt = Class.forName(Objects.requireNonNull(VECTORS.get(library)));
      return udt.asSubclass(DataType.class).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  static boolean isVector(DataType type) {
    return VECTORS.containsValue(type.getClass().getName());
  }

  static boolean isMatrix(DataType type) {
    return MATRICES.contains(type.getClass().getName());
  }

  /** The type as Spark stores it: without a user-defined type around it. */
  static DataType physical(DataType type) {
    return type instanceof UserDefinedType<?> udt ? physical(udt.sqlType()) : type;
  }

  /** The types that go with the children of a {@link Type}. */
  static List<DataType> children(DataType type) {
    if (physical(type) instanceof StructType struct) {
      return Stream.of(struct.fields()).map(StructField::dataType).toList();
    } else if (physical(type) instanceof MapType map) {
      return List.of(new StructType().add("key", map.keyType()).add("value", map.valueType()));
    }
    return physical(type) instanceof ArrayType array ? List.of(array.elementType()) : List.of();
  }

  /** A nullable field. */
  public static StructField field(String name, DataType type) {
    return DataTypes.createStructField(name, type, true);
  }

  /** The type inside {@code depth} levels of arrays. */
  public static DataType nest(DataType type, int depth) {
    return depth <= 0 ? type : DataTypes.createArrayType(nest(type, depth - 1));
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
