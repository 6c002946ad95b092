package io.sparktensor.internal.encode;

import io.sparktensor.internal.layout.Step;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.jspecify.annotations.Nullable;

/** Steps into one field of a struct. */
final class FieldStager extends Stager {
  private final Step step;
  private final Stager field;

  FieldStager(Step step, Stager field, @Nullable Runnable onNull) {
    super(onNull);
    this.step = step;
    this.field = field;
  }

  @Override
  void addValue(SpecializedGetters from, int index) {
    field.add(from.getStruct(index, step.width()), step.ordinal());
  }

  @Override
  void addZero() {
    field.addZero();
  }
}
