package io.sparktensor.internal.vector;

import java.util.List;

/** The struct that holds a vector of Spark ML: its fields, and the values of the first. */
public final class MlVectors {
  public static final int TYPE = 0;
  public static final int SIZE = 1;
  public static final int INDICES = 2;
  public static final int VALUES = 3;
  public static final byte SPARSE = 0;
  public static final byte DENSE = 1;

  private MlVectors() {}

  /** The type of the vectors of one of Spark's two libraries. */
  public static Type type(TypeId library) {
    return new Type(
        library,
        0,
        0,
        List.of("type", "size", "indices", "values"),
        List.of(Type.of(TypeId.BYTE), Type.INT, Type.INT.nest(1), Type.DOUBLE.nest(1)));
  }

  /** A sparse vector as plain columns. */
  public static Type sparseParts(Type values) {
    return Type.struct(
        List.of("indices", "values", "size"), List.of(Type.INT.nest(1), values.nest(1), Type.INT));
  }
}
