package io.sparktensor.internal.encode;

import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.jspecify.annotations.Nullable;

/** Steps into the elements of an array, or of something that is seen as one. */
final class ArrayStager extends Stager {
  private static final ArrayData EMPTY = UnsafeArrayData.fromPrimitiveArray(new int[0]);

  /** Sees a value as an array. */
  interface Source {
    ArrayData get(SpecializedGetters from, int index);
  }

  private final Source source;
  private final Stager elements;
  private final Shaper.@Nullable Level level;
  private final Runnable onEnd;

  /**
   * Makes a stager.
   *
   * @param level the size that every array here must have, if one is declared
   * @param onEnd runs after the elements of each array
   */
  ArrayStager(
      Source source,
      Stager elements,
      Shaper.@Nullable Level level,
      Runnable onEnd,
      @Nullable Runnable onNull) {
    super(onNull);
    this.source = source;
    this.elements = elements;
    this.level = level;
    this.onEnd = onEnd;
  }

  @Override
  void addValue(SpecializedGetters from, int index) {
    addArray(source.get(from, index));
  }

  @Override
  void addZero() {
    addArray(EMPTY);
  }

  private void addArray(ArrayData array) {
    int count = array.numElements();
    if (level == null) {
      elements.addAll(array, count);
    } else {
      elements.addAll(array, level.keep(count));
      level.pad(count);
    }
    onEnd.run();
  }
}
