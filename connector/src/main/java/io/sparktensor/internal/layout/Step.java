package io.sparktensor.internal.layout;

import java.io.Serializable;

/**
 * One move from a row towards a leaf's values.
 *
 * @param ordinal for a field, its position
 * @param width for a field, how many fields its struct has
 */
public record Step(Into into, int ordinal, int width) implements Serializable {
  /** Where a step leads, and how many levels of arrays it passes. */
  public enum Into {
    FIELD(0),
    ELEMENTS(1),
    MAP_KEYS(1),
    MAP_VALUES(1),
    /** An ML vector's elements, zeros included. */
    DENSE_VECTOR(1),
    /** An ML matrix's rows, and their elements. */
    DENSE_MATRIX(2),
    SPARSE_INDICES(1),
    SPARSE_VALUES(1),
    SPARSE_SIZE(0);

    private final int levels;

    Into(int levels) {
      this.levels = levels;
    }

    /** Whether it adds a name to the key. */
    boolean isNamed() {
      return this != ELEMENTS && this != DENSE_VECTOR && this != DENSE_MATRIX;
    }

    public int levels() {
      return levels;
    }
  }

  static Step into(Into into) {
    return new Step(into, 0, 0);
  }
}
