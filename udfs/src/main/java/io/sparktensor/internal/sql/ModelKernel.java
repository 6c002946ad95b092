package io.sparktensor.internal.sql;

import io.sparktensor.internal.predict.Scorer;
import io.sparktensor.internal.predict.Scoring;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** The kernel of {@code tensor_predict}, for where it is not batched: a batch of one row. */
final class ModelKernel extends OwningKernel<Scoring> {
  private static final long serialVersionUID = 1L;

  final Scorer scorer;

  ModelKernel(Scorer scorer) {
    this.scorer = scorer;
  }

  @Override
  public ModelKernel fresh() {
    return new ModelKernel(scorer);
  }

  @Override
  public boolean givesNull() {
    return true;
  }

  @Override
  int position() {
    return ModelCall.INPUTS;
  }

  @Override
  Scoring open() {
    return new Scoring(scorer);
  }

  @Override
  void close(Scoring scoring) {
    scoring.close();
  }

  @Override
  @Nullable Object callWith(Scoring scoring, Object inputs) {
    return scoring.score((InternalRow) inputs);
  }
}
