package io.sparktensor.internal.layout;

import io.sparktensor.internal.vector.Column;
import java.io.Serializable;

/**
 * One move from a row towards a leaf's values.
 *
 * @param ordinal for a field, its position
 */
public record Step(Into into, int ordinal) implements Serializable {
  /** Where a step leads, and how many levels of arrays it passes. */
  public enum Into {
    FIELD(0),
    ELEMENTS(1),
    MAP_KEYS(1),
    MAP_VALUES(1),
    /** An ML vector's elements, zeros included. */
    DENSE_VECTOR(1),
    SPARSE_INDICES(1),
    SPARSE_VALUES(1),
    SPARSE_SIZE(0);

    private final int levels;

    Into(int levels) {
      this.levels = levels;
    }

    /** Whether it adds a name to the key. */
    boolean isNamed() {
      return this != ELEMENTS && this != DENSE_VECTOR;
    }

    public int levels() {
      return levels;
    }
  }

  static Step into(Into into) {
    return new Step(into, 0);
  }

  public static Step field(int ordinal) {
    return new Step(Into.FIELD, ordinal);
  }

  /** Where a step that passes a level of arrays leads, inside the column of those. */
  public Column elementsOf(Column lists) {
    Column elements = lists.getChild(0);
    return into == Into.MAP_KEYS || into == Into.MAP_VALUES
        ? elements.getChild(into == Into.MAP_KEYS ? 0 : 1)
        : elements;
  }
}
