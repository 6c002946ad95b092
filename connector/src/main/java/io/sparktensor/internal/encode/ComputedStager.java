package io.sparktensor.internal.encode;

import io.sparktensor.internal.batch.Column;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.jspecify.annotations.Nullable;

/** Stages an integer that is computed from a value. */
final class ComputedStager extends Stager {
  /** Computes the integer. */
  interface Source {
    int get(SpecializedGetters from, int index);
  }

  private final Column column;
  private final Source source;

  ComputedStager(Column column, Source source, @Nullable Runnable onNull) {
    super(onNull);
    this.column = column;
    this.source = source;
  }

  @Override
  void addValue(SpecializedGetters from, int index) {
    column.addIntegral(source.get(from, index));
  }

  @Override
  void addZero() {
    column.addZero();
  }
}
