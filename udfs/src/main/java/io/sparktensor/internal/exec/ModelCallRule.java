package io.sparktensor.internal.exec;

import io.sparktensor.internal.predict.ModelErrors;
import io.sparktensor.internal.predict.ModelVersion;
import io.sparktensor.internal.spark.SparkCompat;
import io.sparktensor.internal.sql.ModelCall;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.runtime.BoxedUnit;

/**
 * Looks at a whole query's calls of models. It refuses two exports of one model, and moves a call
 * in an aggregate's argument to a projection beneath, where {@link TensorBatchRule} finds it.
 */
public final class ModelCallRule extends Rule<LogicalPlan> {
  private ModelCallRule() {}

  /** Adds the rule to sessions, to run once, after projections have been merged. */
  public static void injectInto(SparkSessionExtensions extensions) {
    extensions.injectPreCBORule(session -> new ModelCallRule());
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    Map<String, ModelVersion> versions = new HashMap<>();
    collectVersions(plan, versions);
    return versions.isEmpty() ? plan : rewrite(plan);
  }

  private static void collectVersions(LogicalPlan plan, Map<String, ModelVersion> versions) {
    plan.foreach(
        node -> {
          SparkCompat.<Expression>list(SparkCompat.invoke(node, "expressions"))
              .forEach(tree -> tree.foreach(expression -> collectVersion(expression, versions)));
          return BoxedUnit.UNIT;
        });
  }

  private static BoxedUnit collectVersion(
      Expression expression, Map<String, ModelVersion> versions) {
    if (expression instanceof SubqueryExpression subquery) {
      collectVersions(subquery.plan(), versions);
    } else if (expression instanceof ModelCall call) {
      ModelVersion version = call.scorer().version();
      if (!versions.computeIfAbsent(version.path(), path -> version).equals(version)) {
        throw ModelErrors.twoVersions(version.path());
      }
    }
    return BoxedUnit.UNIT;
  }

  private static LogicalPlan rewrite(LogicalPlan original) {
    LogicalPlan plan = original.mapChildren(ModelCallRule::rewrite);
    if (!(plan instanceof Aggregate)) {
      return plan;
    }
    Map<Expression, Alias> moved = new LinkedHashMap<>();
    LogicalPlan rest = plan.mapExpressions(expression -> move(expression, false, moved));
    return moved.isEmpty() ? plan : rest.mapChildren(child -> project(child, moved.values()));
  }

  private static Expression move(
      Expression expression, boolean forEachRow, Map<Expression, Alias> moved) {
    if (expression instanceof AggregateExpression aggregate) {
      return aggregate.filter().isDefined()
          ? aggregate
          : aggregate.mapChildren(function -> move(function, true, moved));
    } else if (forEachRow && expression instanceof ModelCall && expression.deterministic()) {
      return moved.computeIfAbsent(expression, CallLifter::name).toAttribute();
    } else if (forEachRow && CallLifter.evaluatesOnlySomeRows(expression)) {
      return expression;
    }
    return expression.mapChildren(child -> move(child, forEachRow, moved));
  }

  private static LogicalPlan project(LogicalPlan child, Iterable<Alias> more) {
    List<Object> columns = new ArrayList<>(SparkCompat.list(SparkCompat.invoke(child, "output")));
    more.forEach(columns::add);
    return SparkCompat.construct(Project.class, SparkCompat.seq(columns), child);
  }
}
