package io.sparktensor.internal.exec;

import io.sparktensor.internal.spark.SparkCompat;
import io.sparktensor.internal.sql.ModelCall;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;

/** Puts a {@link TensorBatchExec} beneath each projection and filter that calls a device. */
public final class TensorBatchRule extends Rule<SparkPlan> {
  TensorBatchRule() {}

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
    } else if (plan instanceof FilterExec filter) {
      SparkPlan batched = batchFilter(filter);
      if (!batched.fastEquals(plan)) {
        // A filter passes on every column, so the added ones are dropped above it.
        SparkPlan project =
            SparkCompat.construct(ProjectExec.class, SparkCompat.invoke(plan, "output"), batched);
        project.copyTagsFrom(plan); // Adaptive execution finds the logical plan by them.
        return project;
      }
    }
    return plan;
  }

  /**
   * A condition after AND that calls a model gets a filter of its own, where every row needs it.
   */
  private static SparkPlan batchFilter(FilterExec filter) {
    if (!callsAModel(filter.condition())) {
      return batchCallsOf(filter);
    }
    SparkPlan below = filter.child();
    Expression pending = null;
    for (Expression condition : conjuncts(filter.condition())) {
      if (pending != null && callsAModel(condition)) {
        below = batchCallsOf(new FilterExec(pending, below));
        pending = null;
      }
      pending = pending == null ? condition : new And(pending, condition);
    }
    return batchCallsOf(new FilterExec(pending, below));
  }

  private static boolean callsAModel(Expression expression) {
    return expression.exists(node -> node instanceof ModelCall);
  }

  private static List<Expression> conjuncts(Expression condition) {
    return condition instanceof And and
        ? Stream.concat(conjuncts(and.left()).stream(), conjuncts(and.right()).stream()).toList()
        : List.of(condition);
  }

  /** A call among the arguments of another needs an operator of its own, further down. */
  private static SparkPlan batchCallsOf(SparkPlan plan) {
    CallLifter lifter = new CallLifter();
    expressions(plan).forEach(lifter::find);
    return lifter.lifted().isEmpty()
        ? plan
        : batchCallsOf(
            plan.mapExpressions(lifter::replace)
                .mapChildren(
                    child -> new TensorBatchExec(SparkCompat.seq(lifter.lifted()), child)));
  }

  static List<Expression> expressions(QueryPlan<?> plan) {
    return SparkCompat.list(SparkCompat.invoke(plan, "expressions"));
  }

  /** These read the scan's position, which is ahead of a row that has waited in a batch. */
  private static boolean asksForInputFile(SparkPlan plan) {
    return expressions(plan).stream()
        .anyMatch(
            tree ->
                tree.exists(
                    node ->
                        node instanceof InputFileName
                            || node instanceof InputFileBlockStart
                            || node instanceof InputFileBlockLength));
  }
}
