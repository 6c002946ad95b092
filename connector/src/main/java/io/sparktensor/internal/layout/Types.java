package io.sparktensor.internal.layout;

import java.util.Arrays;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.jspecify.annotations.Nullable;

/** Walks over Spark types, by the keys that their fields become. */
public final class Types {
  private Types() {}

  /** Chooses another type for a field. */
  public interface Replacement {
    /** Returns null to keep the field, and go on with those beneath it. */
    @Nullable DataType of(String key, int levelsAbove, DataType type);
  }

  /** The schema with some fields' types replaced, and everything nullable. */
  public static StructType replaceFields(StructType schema, Replacement replacement) {
    return fields(schema, "", 0, replacement);
  }

  private static StructType fields(
      StructType struct, String prefix, int levels, Replacement replacement) {
    return DataTypes.createStructType(
        Arrays.stream(struct.fields())
            .map(f -> field(f.name(), keyed(f.dataType(), prefix + f.name(), levels, replacement)))
            .toArray(StructField[]::new));
  }

  private static DataType keyed(DataType type, String key, int levels, Replacement replacement) {
    DataType replaced = replacement.of(key, levels, type);
    return replaced != null ? replaced : inside(type, key, levels, replacement);
  }

  private static DataType inside(DataType type, String key, int levels, Replacement replacement) {
    if (type instanceof StructType struct) {
      return fields(struct, key + "/", levels, replacement);
    } else if (type instanceof ArrayType array) {
      return nest(inside(array.elementType(), key, levels + 1, replacement), 1);
    } else if (type instanceof MapType map) {
      return DataTypes.createMapType(
          keyed(map.keyType(), key + "/key", levels + 1, replacement),
          keyed(map.valueType(), key + "/value", levels + 1, replacement));
    } else if (type instanceof UserDefinedType<?> udt && !MlTypes.isVector(type)) {
      return inside(udt.sqlType(), key, levels, replacement);
    }
    return type;
  }

  /** A nullable field. */
  public static StructField field(String name, DataType type) {
    return DataTypes.createStructField(name, type, true);
  }

  /** The type inside {@code depth} levels of arrays. */
  public static DataType nest(DataType type, int depth) {
    return depth <= 0 ? type : DataTypes.createArrayType(nest(type, depth - 1));
  }
}
