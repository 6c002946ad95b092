package io.sparktensor.internal.operator;

import io.sparktensor.internal.spark.SparkCompat;
import io.sparktensor.internal.sql.TensorCall;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * Appends to each row of its child, in order, the results of some device calls. A result is NULL
 * where the call gives NULL or fails; see {@link CallLifter}.
 */
public final class TensorBatchExec extends SparkPlan {
  private static final long serialVersionUID = 1L;

  private final scala.collection.immutable.List<Alias> calls;
  private final SparkPlan child;
  private transient @Nullable DeviceMetrics deviceMetrics;

  /** Catalyst also calls this, by reflection, with the product's elements. */
  public TensorBatchExec(scala.collection.Seq<Alias> calls, SparkPlan child) {
    this.calls = SparkCompat.seq(SparkCompat.<Alias>list(calls));
    this.child = child;
  }

  /** The column that holds a call's results. */
  static Attribute column(Alias call) {
    return call.toAttribute().withNullability(true);
  }

  @Override
  public RDD<InternalRow> doExecute() {
    List<Attribute> input = childOutput();
    List<ExprId> ids = input.stream().map(Attribute::exprId).toList();
    List<TensorCall> bound =
        SparkCompat.<Alias>list(calls).stream()
            .map(call -> (TensorCall) bind(call.child(), ids))
            .toList();
    DataType[] inputTypes = input.stream().map(Attribute::dataType).toArray(DataType[]::new);
    DeviceMetrics metrics = deviceMetrics();
    return child
        .execute()
        .toJavaRDD()
        .mapPartitions(rows -> new BatchedRows(rows, inputTypes, bound, metrics), true)
        .rdd();
  }

  private static Expression bind(Expression expression, List<ExprId> input) {
    return expression instanceof AttributeReference column
        ? new BoundReference(input.indexOf(column.exprId()), column.dataType(), true)
        : expression.mapChildren(argument -> bind(argument, input));
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return SparkCompat.map(deviceMetrics().byKey());
  }

  /** Made on demand, since Catalyst copies operators where there is no SparkContext. */
  private synchronized DeviceMetrics deviceMetrics() {
    if (deviceMetrics == null) {
      deviceMetrics = new DeviceMetrics(sparkContext());
    }
    return deviceMetrics;
  }

  @Override
  public Seq<Attribute> output() {
    List<Attribute> output = new ArrayList<>(childOutput());
    SparkCompat.<Alias>list(calls).forEach(call -> output.add(column(call)));
    return SparkCompat.seq(output);
  }

  private List<Attribute> childOutput() {
    return SparkCompat.list(SparkCompat.invoke(child, "output"));
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return SparkCompat.seq(SparkCompat.list(SparkCompat.invoke(child, "outputOrdering")));
  }

  @Override
  public Seq<SparkPlan> children() {
    return SparkCompat.seq(List.of(child));
  }

  @Override
  public SparkPlan withNewChildrenInternal(scala.collection.IndexedSeq<SparkPlan> children) {
    return new TensorBatchExec(calls, SparkCompat.<SparkPlan>list(children).get(0));
  }

  /** The same override, with the descriptor that it has on Scala 2.13. */
  public TreeNode<?> withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> children) {
    return withNewChildrenInternal((scala.collection.IndexedSeq<SparkPlan>) children);
  }

  @Override
  public int productArity() {
    return 2;
  }

  @Override
  public Object productElement(int index) {
    return List.<Object>of(calls, child).get(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof TensorBatchExec;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TensorBatchExec that
        && Objects.equals(calls, that.calls)
        && child.equals(that.child);
  }

  @Override
  public int hashCode() {
    return Objects.hash(calls, child);
  }
}
