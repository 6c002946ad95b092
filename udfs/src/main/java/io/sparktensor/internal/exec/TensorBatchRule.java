package io.sparktensor.internal.exec;

import io.sparktensor.internal.spark.SparkCompat;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;

/** Puts a {@link TensorBatchExec} beneath each projection and filter that calls a device. */
public final class TensorBatchRule extends Rule<SparkPlan> {
  private TensorBatchRule() {}

  /** Adds the rule to sessions, at the last point where a row-based operator can be added. */
  public static void injectInto(SparkSessionExtensions extensions) {
    extensions.injectColumnar(
        session ->
            new ColumnarRule() {
              @Override
              public Rule<SparkPlan> preColumnarTransitions() {
                return new TensorBatchRule();
              }
            });
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    SparkPlan batched = rewrite(plan);
    return batched.fastEquals(plan) || plan.exists(TensorBatchRule::asksForInputFile)
        ? plan
        : batched;
  }

  private static SparkPlan rewrite(SparkPlan original) {
    SparkPlan plan = original.mapChildren(TensorBatchRule::rewrite);
    if (plan instanceof ProjectExec) {
      return batchCallsOf(plan);
    } else if (plan instanceof FilterExec) {
      SparkPlan filter = batchCallsOf(plan);
      // A filter passes on every column, so the added ones are dropped above it.
      return filter.fastEquals(plan)
          ? plan
          : SparkCompat.construct(ProjectExec.class, SparkCompat.invoke(plan, "output"), filter);
    }
    return plan;
  }

  /** A call among the arguments of another needs an operator of its own, further down. */
  private static SparkPlan batchCallsOf(SparkPlan plan) {
    CallLifter lifter = new CallLifter();
    SparkPlan rest = plan.mapExpressions(lifter::lift);
    return lifter.lifted().isEmpty()
        ? plan
        : batchCallsOf(
            rest.mapChildren(
                child -> new TensorBatchExec(SparkCompat.seq(lifter.lifted()), child)));
  }

  /** These read the scan's position, which is ahead of a row that has waited in a batch. */
  private static boolean asksForInputFile(SparkPlan plan) {
    return SparkCompat.<Expression>list(SparkCompat.invoke(plan, "expressions")).stream()
        .anyMatch(
            tree ->
                tree.exists(
                    node ->
                        node instanceof InputFileName
                            || node instanceof InputFileBlockStart
                            || node instanceof InputFileBlockLength));
  }
}
