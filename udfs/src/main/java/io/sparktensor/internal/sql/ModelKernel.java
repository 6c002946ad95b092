package io.sparktensor.internal.sql;

import io.sparktensor.internal.predict.Scorer;
import io.sparktensor.internal.predict.Scoring;
import io.sparktensor.internal.spark.TaskOwned;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** The kernel of {@code tensor_predict}, for where it is not batched: a batch of one row. */
final class ModelKernel implements Kernel.Stateful {
  private static final long serialVersionUID = 1L;

  final Scorer scorer;
  private final TaskOwned<Scoring> owned;

  ModelKernel(Scorer scorer) {
    this.scorer = scorer;
    this.owned = new TaskOwned<>(columns -> new Scoring(scorer), Scoring::close);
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
  public @Nullable Object call(Object[] arguments) {
    return owned.<@Nullable Object>use(
        scoring -> scoring.score((InternalRow) arguments[ModelCall.INPUTS]));
  }
}
