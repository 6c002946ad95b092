package io.sparktensor.internal.sql;

import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/**
 * One parameter of a function. Optional ones come last.
 *
 * @param repeats whether it is the last, and also takes any further arguments
 */
record Parameter(String name, Kind kind, boolean isOptional, boolean repeats) {
  /** What a parameter takes. Every kind also takes an untyped NULL. */
  enum Kind {
    TENSOR("a tensor (BINARY)", false),
    TENSORS("an ARRAY<BINARY> of tensors", false),
    BYTES("BINARY", false),
    VALUE("a value", false),
    STRUCT("a STRUCT", false),
    STRUCT_TYPE("a STRUCT, of which only the type counts", false),
    SHAPE("an ARRAY<INT> or ARRAY<BIGINT>", false),
    STRING("a constant STRING", true),
    INT("a constant INT", true),
    BIGINT("a constant BIGINT", true),
    NUMBER("a constant number", true),
    BOOLEAN("a constant BOOLEAN", true),
    NUMBERS("a constant array of numbers", true),
    TOKENS("a constant array of strings or of integers", true),
    OPTIONS("a constant MAP<STRING, STRING>", true);

    final String description;
    final boolean isConstant;

    Kind(String description, boolean isConstant) {
      this.description = description;
      this.isConstant = isConstant;
    }

    /** Returns a required parameter of this kind. */
    Parameter named(String name) {
      return new Parameter(name, this, /* isOptional= */ false, /* repeats= */ false);
    }

    /** Returns a parameter of this kind that may be left out, or be an untyped NULL. */
    Parameter optional(String name) {
      return new Parameter(name, this, /* isOptional= */ true, /* repeats= */ false);
    }

    /** Returns a parameter of this kind that takes one argument or more. */
    Parameter repeated(String name) {
      return new Parameter(name, this, /* isOptional= */ false, /* repeats= */ true);
    }

    boolean accepts(DataType type) {
      return type instanceof NullType
          || switch (this) {
            case TENSOR, BYTES -> type instanceof BinaryType;
            case TENSORS -> type instanceof ArrayType array && TENSOR.accepts(array.elementType());
            case VALUE -> true;
            case STRUCT, STRUCT_TYPE -> type instanceof StructType;
            case SHAPE -> type instanceof ArrayType array && INT.accepts(array.elementType());
            case STRING -> type instanceof StringType;
            case INT, BIGINT ->
                type instanceof ByteType
                    || type instanceof ShortType
                    || type instanceof IntegerType
                    || type instanceof LongType;
            case NUMBER -> type instanceof NumericType;
            case BOOLEAN -> type instanceof BooleanType;
            case NUMBERS -> type instanceof ArrayType array && NUMBER.accepts(array.elementType());
            case TOKENS ->
                type instanceof ArrayType array
                    && (STRING.accepts(array.elementType()) || INT.accepts(array.elementType()));
            case OPTIONS ->
                type instanceof MapType map
                    && STRING.accepts(map.keyType())
                    && STRING.accepts(map.valueType());
          };
    }
  }
}
