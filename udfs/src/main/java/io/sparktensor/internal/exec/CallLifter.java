package io.sparktensor.internal.exec;

import io.sparktensor.internal.placement.DeviceSetting;
import io.sparktensor.internal.spark.SparkCompat;
import io.sparktensor.internal.sql.DeviceKernel;
import io.sparktensor.internal.sql.ModelCall;
import io.sparktensor.internal.sql.TensorCall;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.ConditionalExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Or;
import scala.Option;

/**
 * Takes the innermost device calls out of expressions, to be computed ahead as columns.
 *
 * <p>A call {@code f(x)} becomes {@code coalesce(column, f(x))}, and the column is NULL for a row
 * that fails. So an error is raised by the call itself, exactly when it would have been without
 * batching: not for a row that a limit or a join drops first, and inside any {@code try_}.
 */
final class CallLifter {
  private final Map<TensorCall, Alias> columns = new LinkedHashMap<>();

  /** The columns that the results of {@link #lift} refer to. */
  List<Alias> lifted() {
    return List.copyOf(columns.values());
  }

  Expression lift(Expression expression) {
    if (evaluatesOnlySomeRows(expression)) {
      return expression;
    }
    Expression withInnerLifted = expression.mapChildren(this::lift);
    if (withInnerLifted.fastEquals(expression)
        && expression instanceof TensorCall call
        && canBatch(call)) {
      Expression column = TensorBatchExec.column(columns.computeIfAbsent(call, CallLifter::name));
      return SparkCompat.construct(Coalesce.class, SparkCompat.seq(List.of(column, call)));
    }
    return withInnerLifted;
  }

  /** Includes {@code coalesce}, so no call is lifted twice. */
  static boolean evaluatesOnlySomeRows(Expression expression) {
    return expression instanceof ConditionalExpression
        || expression instanceof And
        || expression instanceof Or
        || expression instanceof LambdaFunction;
  }

  /** A call whose column is NULL is evaluated again, and must give the same. */
  private static boolean canBatch(TensorCall call) {
    return call.deterministic()
        && (call instanceof ModelCall
            || (call.function().kernel() instanceof DeviceKernel kernel
                && kernel.setting() != DeviceSetting.JVM));
  }

  static Alias name(Expression call) {
    Object none = SparkCompat.seq(List.of());
    return SparkCompat.construct(
        Alias.class, call, "batched", NamedExpression.newExprId(), none, Option.empty(), none);
  }
}
