package io.sparktensor.internal.sql;

import io.sparktensor.internal.convert.ColumnMetadata;
import io.sparktensor.internal.options.Encoding;
import io.sparktensor.internal.options.LeafOptions;
import io.sparktensor.internal.spark.SparkCompat;
import io.sparktensor.tensor.DType;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Gives a column that a function makes of tensors their dtype, as metadata that a write can
 * inherit.
 */
public final class TensorMetadataRule extends Rule<LogicalPlan> {
  /** A kernel whose results all have one dtype, and one ragged rank unless they are dense. */
  record Described(Kernel kernel, DType dtype, @Nullable Integer raggedRank) implements Kernel {
    @Override
    public @Nullable Object call(Object[] arguments) {
      return kernel.call(arguments);
    }
  }

  private TensorMetadataRule() {}

  public static void injectInto(SparkSessionExtensions extensions) {
    extensions.injectResolutionRule(session -> new TensorMetadataRule());
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan.analyzed()) {
      return plan;
    }
    LogicalPlan done = plan.mapChildren(this::apply);
    return done instanceof Project || done instanceof Aggregate
        ? done.mapExpressions(TensorMetadataRule::describe)
        : done;
  }

  private static Expression describe(Expression column) {
    if (!(column instanceof Alias alias
        && alias.child() instanceof TensorCall call
        && call.function().kernel() instanceof Described tensors
        && !ColumnMetadata.describes(alias.metadata()))) {
      return column;
    }
    LeafOptions options =
        new LeafOptions(Encoding.SERIALIZED, null, tensors.dtype, tensors.raggedRank);
    Alias described =
        SparkCompat.construct(
            Alias.class,
            call,
            alias.name(),
            alias.exprId(),
            SparkCompat.invoke(alias, "qualifier"),
            Option.apply(ColumnMetadata.with(alias.metadata(), options)),
            SparkCompat.invoke(alias, "nonInheritableMetadataKeys"));
    described.copyTagsFrom(alias);
    return described;
  }
}
