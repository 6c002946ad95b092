package io.sparktensor.internal.feature.spec;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One output column of an encoder. */
public record Feature(String name, List<Source> sources, Op op) {
  /**
   * One input.
   *
   * @param column a column's name, or a field's path
   * @param byDefault the String, Long or Double that stands in for NULL
   */
  public record Source(String column, @Nullable Object byDefault) {}

  public Feature withOp(Op other) {
    return new Feature(name, sources, other);
  }
}
