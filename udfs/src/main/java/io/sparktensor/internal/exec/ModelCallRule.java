package io.sparktensor.internal.exec;

import io.sparktensor.internal.predict.ModelErrors;
import io.sparktensor.internal.predict.ModelVersion;
import io.sparktensor.internal.spark.SparkCompat;
import io.sparktensor.internal.sql.ModelCall;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.TryEval;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import scala.runtime.BoxedUnit;

/**
 * Looks at a whole query's calls of models. It refuses two exports of one model, and moves the
 * calls in an aggregate, a sort or a generator to a projection beneath, where {@link
 * TensorBatchRule} finds them.
 */
public final class ModelCallRule extends Rule<LogicalPlan> {
  ModelCallRule() {}

  /** Adds the rule to sessions, to run once, after projections have been merged. */
  public static void injectInto(SparkSessionExtensions extensions) {
    extensions.injectPreCBORule(session -> new ModelCallRule());
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    Map<String, ModelVersion> versions = new HashMap<>();
    for (ModelCall call : calls(plan)) {
      ModelVersion version = call.scorer().version();
      if (!versions.computeIfAbsent(version.path(), path -> version).equals(version)) {
        throw ModelErrors.twoVersions(version.path());
      }
    }
    return versions.isEmpty() ? plan : rewrite(plan);
  }

  /** Returns all the calls of models in a plan and its subqueries. */
  static List<ModelCall> calls(LogicalPlan plan) {
    List<ModelCall> calls = new ArrayList<>();
    Consumer<Expression> collect =
        expression -> {
          if (expression instanceof SubqueryExpression subquery) {
            calls.addAll(calls(subquery.plan()));
          } else if (expression instanceof ModelCall call) {
            calls.add(call);
          }
        };
    visit(plan, node -> TensorBatchRule.expressions(node).forEach(tree -> visit(tree, collect)));
    return calls;
  }

  private static <T extends TreeNode<T>> void visit(T tree, Consumer<T> visitor) {
    tree.foreach(
        node -> {
          visitor.accept(node);
          return BoxedUnit.UNIT;
        });
  }

  private static LogicalPlan rewrite(LogicalPlan original) {
    LogicalPlan plan = original.mapChildren(ModelCallRule::rewrite);
    boolean aggregates = plan instanceof Aggregate;
    if (!aggregates && !(plan instanceof Sort) && !(plan instanceof Generate)) {
      return plan;
    }
    Map<Expression, Alias> columns = new LinkedHashMap<>();
    TensorBatchRule.expressions(plan).forEach(tree -> find(tree, !aggregates, columns));
    if (columns.isEmpty()) {
      return plan;
    }
    LogicalPlan moved =
        plan.mapExpressions(tree -> replace(tree, !aggregates, columns))
            .mapChildren(child -> project(child, columns.values(), child));
    return aggregates ? moved : project(plan, List.of(), moved);
  }

  /** In an aggregate, only what is inside an aggregate function is evaluated for each row. */
  private static void find(
      Expression expression, boolean forEachRow, Map<Expression, Alias> columns) {
    if (expression instanceof AggregateExpression aggregate) {
      find(
          aggregate.filter().isDefined() ? aggregate.filter().get() : aggregate.aggregateFunction(),
          true,
          columns);
    } else if (!forEachRow) {
      SparkCompat.<Expression>list(SparkCompat.invoke(expression, "children"))
          .forEach(child -> find(child, false, columns));
    } else if (expression instanceof ModelCall && expression.deterministic()) {
      columns.computeIfAbsent(expression, CallLifter::name);
    } else if (!(expression instanceof TryEval)) {
      CallLifter.alwaysEvaluated(expression).forEach(child -> find(child, true, columns));
    }
  }

  private static Expression replace(
      Expression expression, boolean forEachRow, Map<Expression, Alias> columns) {
    Alias column = forEachRow && expression instanceof ModelCall ? columns.get(expression) : null;
    boolean inside = forEachRow || expression instanceof AggregateExpression;
    return column == null
        ? expression.mapChildren(child -> replace(child, inside, columns))
        : column.toAttribute();
  }

  /** Returns a projection of the columns of one plan, and more. */
  private static LogicalPlan project(LogicalPlan like, Collection<Alias> more, LogicalPlan child) {
    List<Object> columns = SparkCompat.list(SparkCompat.invoke(like, "output"));
    columns.addAll(more);
    return SparkCompat.construct(Project.class, SparkCompat.seq(columns), child);
  }
}
