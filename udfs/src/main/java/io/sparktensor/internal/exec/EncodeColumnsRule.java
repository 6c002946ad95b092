package io.sparktensor.internal.exec;

import io.sparktensor.internal.spark.SparkCompat;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;

/** Puts an {@link EncodeColumnsExec} in place of a projection of a file scan, where it does all. */
public final class EncodeColumnsRule extends Rule<SparkPlan> {
  private EncodeColumnsRule() {}

  public static void injectInto(SparkSessionExtensions extensions) {
    extensions.injectColumnar(
        session ->
            new ColumnarRule() {
              @Override
              public Rule<SparkPlan> postColumnarTransitions() {
                return new EncodeColumnsRule();
              }
            });
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    if (plan instanceof ProjectExec project
        && project.child() instanceof ColumnarToRowExec toRows
        && toRows.child() instanceof FileSourceScanExec scan
        && scan.outputPartitioning() instanceof UnknownPartitioning) {
      List<NamedExpression> columns = SparkCompat.list(SparkCompat.invoke(project, "projectList"));
      if (EncodeColumnsExec.suits(columns)) {
        return new ColumnarToRowExec(new EncodeColumnsExec(SparkCompat.seq(columns), scan));
      }
    }
    return plan.mapChildren(this::apply);
  }
}
