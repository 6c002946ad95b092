package io.sparktensor.internal.layout;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * The way from a row to some part of it: a leaf's values, or a struct.
 *
 * @param names the column and the fields beneath it
 * @param element the type at the end of the steps
 */
public record LeafPath(List<String> names, List<Step> steps, DataType element)
    implements Serializable {

  /** The feature's key, which also names the column in options and messages. */
  public String key() {
    return String.join("/", names);
  }

  /** How many levels of arrays are on the way. */
  public int depth() {
    return steps.stream().mapToInt(step -> step.into().levels()).sum();
  }

  public Scalar scalar() {
    return Scalar.of(element);
  }

  /** Whether this is the key itself or lies beneath it. */
  public boolean isUnder(LeafPath other) {
    int length = other.steps.size();
    return length <= steps.size() && steps.subList(0, length).equals(other.steps);
  }

  boolean isInVector() {
    return switch (lastStep()) {
      case DENSE_VECTOR, SPARSE_INDICES, SPARSE_VALUES, SPARSE_SIZE -> true;
      default -> false;
    };
  }

  public Step.Into lastStep() {
    return steps.get(steps.size() - 1).into();
  }

  /** One step further, under one more name unless that is null. */
  LeafPath then(Step step, @Nullable String name, DataType type) {
    return new LeafPath(name == null ? names : append(names, name), append(steps, step), type);
  }

  LeafPath as(DataType type) {
    return new LeafPath(names, steps, type);
  }

  private static <T> List<T> append(List<T> list, T last) {
    return Stream.concat(list.stream(), Stream.of(last)).toList();
  }
}
