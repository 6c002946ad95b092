package io.sparktensor.internal.layout;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/**
 * A schema taken apart into the leaves that become features.
 *
 * @param structs those that are not beneath an array, and so may be null; outermost first
 */
public record Shredding(List<LeafPath> leaves, List<LeafPath> structs) implements Serializable {
  /** The most levels of structs, maps and arrays in one column. */
  public static final int MAX_NESTING = 64;

  /**
   * Takes a schema apart.
   *
   * @param encodingOf asked of each ML vector and each struct of {@code real} and {@code imag},
   *     whose leaves depend on it
   */
  public static Shredding of(StructType schema, Function<LeafPath, Encoding> encodingOf) {
    Shredding parts = new Shredding(new ArrayList<>(), new ArrayList<>());
    parts.addFields(new LeafPath(List.of(), List.of(), schema), schema, encodingOf);
    return new Shredding(List.copyOf(parts.leaves), List.copyOf(parts.structs));
  }

  private void addFields(LeafPath at, StructType struct, Function<LeafPath, Encoding> encodingOf) {
    StructField[] fields = struct.fields();
    Set<String> names = new HashSet<>();
    for (int i = 0; i < fields.length; i++) {
      Step step = new Step(Step.Into.FIELD, i, fields.length);
      LeafPath field = at.then(step, fields[i].name(), fields[i].dataType());
      if (!names.add(fields[i].name())) {
        throw LayoutErrors.keysCollide(field.key());
      }
      add(field, encodingOf);
    }
  }

  private void add(LeafPath at, Function<LeafPath, Encoding> encodingOf) {
    DataType type = at.element();
    if (at.steps().size() > MAX_NESTING) {
      throw LayoutErrors.nestedTooDeeply(at.names().get(0));
    } else if (MlTypes.isVector(type)) {
      addVector(at, encodingOf);
    } else if (MlTypes.isMatrix(type)) {
      leaves.add(at.then(Step.into(Step.Into.DENSE_MATRIX), null, DataTypes.DoubleType));
    } else if (type instanceof UserDefinedType<?> udt) {
      add(at.as(udt.sqlType()), encodingOf);
    } else if (type instanceof ArrayType array) {
      add(at.then(Step.into(Step.Into.ELEMENTS), null, array.elementType()), encodingOf);
    } else if (type instanceof MapType map) {
      add(at.then(Step.into(Step.Into.MAP_KEYS), "key", map.keyType()), encodingOf);
      add(at.then(Step.into(Step.Into.MAP_VALUES), "value", map.valueType()), encodingOf);
    } else if (type instanceof StructType struct) {
      addStruct(at, struct, encodingOf);
    } else if (Scalar.find(type) == null || (type instanceof NullType && at.depth() > 0)) {
      throw LayoutErrors.unsupportedType(at);
    } else {
      leaves.add(at);
    }
  }

  private void addStruct(LeafPath at, StructType struct, Function<LeafPath, Encoding> encodingOf) {
    if (Scalar.find(struct) == Scalar.COMPLEX && encodingOf.apply(at).makesTensor()) {
      leaves.add(at);
      return;
    }
    if (at.depth() == 0) {
      structs.add(at);
    } else if (struct.fields().length == 0) {
      throw LayoutErrors.unsupportedType(at);
    }
    addFields(at, struct, encodingOf);
  }

  private void addVector(LeafPath at, Function<LeafPath, Encoding> encodingOf) {
    LeafPath dense = at.then(Step.into(Step.Into.DENSE_VECTOR), null, DataTypes.DoubleType);
    if (encodingOf.apply(dense) != Encoding.SPARSE) {
      leaves.add(dense);
      return;
    }
    leaves.add(at.then(Step.into(Step.Into.SPARSE_INDICES), "indices", DataTypes.IntegerType));
    leaves.add(at.then(Step.into(Step.Into.SPARSE_VALUES), "values", DataTypes.DoubleType));
    leaves.add(at.then(Step.into(Step.Into.SPARSE_SIZE), "size", DataTypes.IntegerType));
  }
}
