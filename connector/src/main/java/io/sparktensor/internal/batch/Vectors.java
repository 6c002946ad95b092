package io.sparktensor.internal.batch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/**
 * Which Arrow vector holds each Spark type, and how it grows. Booleans take a byte, as in a tensor;
 * a decimal is its unscaled value; a map is a list of structs.
 */
final class Vectors {
  private static final int INITIAL_CAPACITY = 16;

  private Vectors() {}

  static FieldVector create(DataType type, BufferAllocator allocator) {
    FieldVector vector = field("column", type).createVector(allocator);
    shrink(vector);
    vector.allocateNew();
    return vector;
  }

  /** Arrow's default is 4,096 values, and five times more for each level of lists. */
  private static void shrink(FieldVector vector) {
    vector.setInitialCapacity(INITIAL_CAPACITY);
    vector.getChildrenFromFields().forEach(Vectors::shrink);
  }

  /** The type as Spark stores it: without a user-defined type around it. */
  static DataType physical(DataType type) {
    return type instanceof UserDefinedType<?> udt ? physical(udt.sqlType()) : type;
  }

  static List<DataType> childTypes(DataType type) {
    if (physical(type) instanceof StructType struct) {
      return Arrays.stream(struct.fields()).map(StructField::dataType).toList();
    }
    if (physical(type) instanceof MapType map) {
      return List.of(new StructType().add("key", map.keyType()).add("value", map.valueType()));
    }
    return physical(type) instanceof ArrayType array ? List.of(array.elementType()) : List.of();
  }

  private static Field field(String name, DataType type) {
    List<Field> children = new ArrayList<>();
    for (DataType child : childTypes(type)) {
      children.add(field(Integer.toString(children.size()), child));
    }
    return new Field(name, FieldType.nullable(arrowType(physical(type))), children);
  }

  private static ArrowType arrowType(DataType type) {
    if (type instanceof StructType) {
      return ArrowType.Struct.INSTANCE;
    } else if (type instanceof ArrayType || type instanceof MapType) {
      return ArrowType.List.INSTANCE;
    } else if (type instanceof FloatType) {
      return new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
    } else if (type instanceof DoubleType) {
      return new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
    } else if (type instanceof StringType || type instanceof BinaryType || isWideDecimal(type)) {
      return ArrowType.Binary.INSTANCE;
    }
    return new ArrowType.Int(Byte.SIZE * type.defaultSize(), true);
  }

  static boolean isWideDecimal(DataType type) {
    return type instanceof DecimalType decimal && decimal.precision() > Decimal.MAX_LONG_DIGITS();
  }

  /** Doubles the room for values in this vector alone: its children stay where they are. */
  static void grow(FieldVector vector, int capacity) {
    if (vector instanceof ListVector list) {
      list.setLastSet(capacity);
      list.startNewValue(capacity);
    } else if (vector instanceof StructVector struct) {
      struct.setIndexDefined(capacity);
    } else if (vector instanceof BaseVariableWidthVector bytes) {
      bytes.reallocValidityAndOffsetBuffers();
    } else {
      vector.reAlloc();
    }
  }
}
