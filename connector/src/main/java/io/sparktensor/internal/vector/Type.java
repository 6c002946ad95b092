package io.sparktensor.internal.vector;

import static java.util.stream.Collectors.joining;

import io.sparktensor.tensor.DType;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The type of a column, as Spark's SQL has it, but with no need for Spark. Any value may be null.
 *
 * @param names of a struct's fields; for {@link TypeId#OTHER}, what to call the type
 * @param children a struct's fields, an array's element, or a map's struct of key and value
 */
public record Type(TypeId id, int precision, int scale, List<String> names, List<Type> children)
    implements Serializable {
  public static final Type BOOLEAN = of(TypeId.BOOLEAN);
  public static final Type INT = of(TypeId.INT);
  public static final Type LONG = of(TypeId.LONG);
  public static final Type FLOAT = of(TypeId.FLOAT);
  public static final Type DOUBLE = of(TypeId.DOUBLE);
  public static final Type STRING = of(TypeId.STRING);
  public static final Type BINARY = of(TypeId.BINARY);
  public static final Type VOID = of(TypeId.VOID);
  public static final int MAX_PRECISION = 38;

  /** The types that their name describes whole. */
  public static final List<Type> PLAIN =
      Stream.of(TypeId.values()).filter(TypeId::isPlain).map(Type::of).toList();

  public static Type of(TypeId id) {
    return new Type(id, 0, 0, List.of(), List.of());
  }

  public static Type decimal(int precision, int scale) {
    return new Type(TypeId.DECIMAL, precision, scale, List.of(), List.of());
  }

  public static Type struct(List<String> names, List<Type> fields) {
    return new Type(TypeId.STRUCT, 0, 0, List.copyOf(names), List.copyOf(fields));
  }

  public static Type struct(Map<String, Type> fields) {
    return struct(List.copyOf(fields.keySet()), List.copyOf(fields.values()));
  }

  public static Type map(Type key, Type value) {
    Type entry = struct(List.of("key", "value"), List.of(key, value));
    return new Type(TypeId.MAP, 0, 0, List.of(), List.of(entry));
  }

  public static Type other(String name) {
    return new Type(TypeId.OTHER, 0, 0, List.of(name), List.of());
  }

  /** The smallest type that holds every element of a dtype; for strings, BINARY. */
  public static Type holding(DType dtype) {
    return switch (dtype) {
      case BOOL -> BOOLEAN;
      case INT8, QINT8 -> of(TypeId.BYTE);
      case INT16, QINT16, UINT8, QUINT8 -> of(TypeId.SHORT);
      case INT32, QINT32, UINT16, QUINT16 -> INT;
      case INT64, UINT32 -> LONG;
      case UINT64 -> decimal(20, 0);
      case FLOAT16, BFLOAT16, FLOAT32 -> FLOAT;
      case FLOAT64 -> DOUBLE;
      case COMPLEX64 -> struct(List.of("real", "imag"), List.of(FLOAT, FLOAT));
      case COMPLEX128 -> struct(List.of("real", "imag"), List.of(DOUBLE, DOUBLE));
      case STRING, RESOURCE, VARIANT -> BINARY;
    };
  }

  /** The dtype of its values where none is asked for, or null if they are no tensor's elements. */
  public @Nullable DType dtype() {
    if (id == TypeId.STRUCT
        && names.size() == 2
        && names.get(0).equalsIgnoreCase("real")
        && names.get(1).equalsIgnoreCase("imag")
        && child(0).equals(child(1))) {
      return child(0).equals(FLOAT)
          ? DType.COMPLEX64
          : child(0).equals(DOUBLE) ? DType.COMPLEX128 : null;
    }
    return id.dtype;
  }

  public boolean is(TypeId other) {
    return id == other;
  }

  /** Whether it is held as one integer, as booleans, dates and timestamps are too. */
  public boolean isIntegral() {
    return id == TypeId.BOOLEAN || (id.dtype != null && id.dtype.isInteger());
  }

  /** Whether Spark, Arrow and a tensor all lay its values out in the same bytes. */
  public boolean isPrimitive() {
    return (isIntegral() && id != TypeId.BOOLEAN) || id == TypeId.FLOAT || id == TypeId.DOUBLE;
  }

  public boolean isTime() {
    return id == TypeId.DATE || id == TypeId.TIMESTAMP || id == TypeId.TIMESTAMP_NTZ;
  }

  public boolean isBytes() {
    return id.dtype == DType.STRING;
  }

  public boolean isMlVector() {
    return id == TypeId.ML_VECTOR || id == TypeId.MLLIB_VECTOR;
  }

  /** The largest value of an integral type; of any other, -1. */
  public long max() {
    if (id == TypeId.BOOLEAN) {
      return 1;
    }
    return id.dtype != null && isIntegral()
        ? Long.MAX_VALUE >> (64 - 8 * id.dtype.byteWidth())
        : -1;
  }

  /** The least value of an integral type; of any other, 0. */
  public long min() {
    return id == TypeId.BOOLEAN ? 0 : ~max();
  }

  public Type child(int index) {
    return children.get(index);
  }

  /** This type inside so many levels of arrays. */
  public Type nest(int depth) {
    return depth <= 0 ? this : new Type(TypeId.ARRAY, 0, 0, List.of(), List.of(nest(depth - 1)));
  }

  /** How many arrays deep it is. */
  public int depth() {
    return id == TypeId.ARRAY ? 1 + child(0).depth() : 0;
  }

  /** What lies beneath all its arrays. */
  public Type innermost() {
    return id == TypeId.ARRAY ? child(0).innermost() : this;
  }

  /** The name of a type without its children, as files have it. */
  public String label() {
    return id == TypeId.DECIMAL ? id.label + "(" + precision + "," + scale + ")" : id.label;
  }

  /** The type as SQL spells it. */
  @Override
  public String toString() {
    return switch (id) {
      case ARRAY -> "ARRAY<" + child(0) + ">";
      case MAP -> "MAP<" + child(0).child(0) + ", " + child(0).child(1) + ">";
      case STRUCT ->
          IntStream.range(0, names.size())
              .mapToObj(i -> names.get(i) + ": " + child(i))
              .collect(joining(", ", "STRUCT<", ">"));
      case OTHER -> names.get(0);
      default -> label().toUpperCase(Locale.ROOT);
    };
  }
}
