package io.sparktensor.internal.layout;

import io.sparktensor.internal.options.Encoding;
import io.sparktensor.internal.options.LeafOptions;
import io.sparktensor.internal.vector.Type;
import io.sparktensor.internal.vector.TypeId;
import io.sparktensor.tensor.DType;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * A schema taken apart into the leaves that become features.
 *
 * @param structs those that are not beneath an array, and so may be null; outermost first
 */
public record Shredding(List<LeafPath> leaves, List<LeafPath> structs) implements Serializable {
  /** The most levels of structs, maps and arrays in one column. */
  public static final int MAX_NESTING = LeafOptions.MAX_RANK;

  /**
   * Takes a schema apart.
   *
   * @param encodingOf asked of each ML vector and each struct of {@code real} and {@code imag},
   *     whose leaves depend on it
   */
  public static Shredding of(Type schema, Function<LeafPath, Encoding> encodingOf) {
    Shredding parts = new Shredding(new ArrayList<>(), new ArrayList<>());
    parts.addFields(new LeafPath(List.of(), List.of(), schema), encodingOf);
    return new Shredding(List.copyOf(parts.leaves), List.copyOf(parts.structs));
  }

  private void addFields(LeafPath at, Function<LeafPath, Encoding> encodingOf) {
    List<String> names = at.element().names();
    Set<String> seen = new HashSet<>();
    for (int i = 0; i < names.size(); i++) {
      LeafPath field = at.then(Step.field(i), names.get(i), at.element().child(i));
      if (!seen.add(names.get(i))) {
        throw LayoutErrors.keysCollide(field.key());
      }
      add(field, encodingOf);
    }
  }

  private void add(LeafPath at, Function<LeafPath, Encoding> encodingOf) {
    Type type = at.element();
    if (at.steps().size() > MAX_NESTING) {
      throw LayoutErrors.nestedTooDeeply(at.names().get(0));
    } else if (type.is(TypeId.OTHER) || (at.isVoid() && at.depth() > 0)) {
      throw LayoutErrors.unsupportedType(at);
    }
    switch (type.id()) {
      case ML_VECTOR, MLLIB_VECTOR -> addVector(at, encodingOf);
      case ARRAY -> add(at.then(Step.into(Step.Into.ELEMENTS), null, type.child(0)), encodingOf);
      case MAP -> {
        add(at.then(Step.into(Step.Into.MAP_KEYS), "key", type.child(0).child(0)), encodingOf);
        add(at.then(Step.into(Step.Into.MAP_VALUES), "value", type.child(0).child(1)), encodingOf);
      }
      case STRUCT -> addStruct(at, encodingOf);
      default -> leaves.add(at);
    }
  }

  private void addStruct(LeafPath at, Function<LeafPath, Encoding> encodingOf) {
    // A tensor does not keep the names of the parts, so they must be those that come back.
    DType complex = at.element().dtype();
    if (complex != null
        && at.element().equals(Type.holding(complex))
        && encodingOf.apply(at).makesTensor()) {
      leaves.add(at);
      return;
    }
    if (at.depth() == 0) {
      structs.add(at);
    } else if (at.element().children().isEmpty()) {
      throw LayoutErrors.unsupportedType(at);
    }
    addFields(at, encodingOf);
  }

  private void addVector(LeafPath at, Function<LeafPath, Encoding> encodingOf) {
    LeafPath dense = at.then(Step.into(Step.Into.DENSE_VECTOR), null, Type.DOUBLE);
    if (encodingOf.apply(dense) != Encoding.SPARSE) {
      leaves.add(dense);
      return;
    }
    leaves.add(at.then(Step.into(Step.Into.SPARSE_INDICES), "indices", Type.INT));
    leaves.add(at.then(Step.into(Step.Into.SPARSE_VALUES), "values", Type.DOUBLE));
    leaves.add(at.then(Step.into(Step.Into.SPARSE_SIZE), "size", Type.INT));
  }
}
