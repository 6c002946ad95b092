package io.sparktensor.internal.encode;

import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.jspecify.annotations.Nullable;

/** Takes one step of a leaf's path, and hands what it finds to the next. */
abstract class Stager {
  private final @Nullable Runnable onNull;

  /** With no {@code onNull}, a null is staged as a zero. */
  Stager(@Nullable Runnable onNull) {
    this.onNull = onNull;
  }

  /** Stages a value that is not null. */
  abstract void addValue(SpecializedGetters from, int index);

  /** Stages 0, empty bytes or an empty array. */
  abstract void addZero();

  final void add(SpecializedGetters from, int index) {
    if (!from.isNullAt(index)) {
      addValue(from, index);
    } else if (onNull != null) {
      onNull.run();
    } else {
      addZero();
    }
  }

  /** Stages the first {@code count} elements. */
  void addAll(ArrayData array, int count) {
    for (int i = 0; i < count; i++) {
      add(array, i);
    }
  }
}
