package io.sparktensor.internal.exec;

import io.sparktensor.internal.spark.OneChildExec;
import io.sparktensor.internal.spark.SparkCompat;
import io.sparktensor.internal.sql.ModelCall;
import io.sparktensor.internal.sql.TensorCall;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * Appends to each row of its child, in order, the results of some device calls. A result is NULL
 * where the call gives NULL or fails; see {@link CallLifter}.
 */
public final class TensorBatchExec extends OneChildExec {
  private static final long serialVersionUID = 1L;

  private final scala.collection.immutable.List<Alias> calls;

  private transient @Nullable DeviceMetrics deviceMetrics;

  public TensorBatchExec(scala.collection.Seq<Alias> calls, SparkPlan child) {
    super(child);
    this.calls = SparkCompat.seq(SparkCompat.<Alias>list(calls));
  }

  /** The column that holds a call's results. */
  static Attribute column(Alias call) {
    return call.toAttribute().withNullability(true);
  }

  /** Whether it can work within its child's batches, if they have so many rows. */
  boolean takesBatchesOf(int rows) {
    List<Alias> all = SparkCompat.list(calls);
    return all.size() == 1
        && all.get(0).child() instanceof ModelCall call
        && call.scorer().batchSize() <= rows;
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
    if (child.supportsColumnar() && takesBatchesOf(Integer.MAX_VALUE)) {
      ModelCall call = (ModelCall) bound.get(0);
      return child
          .executeColumnar()
          .toJavaRDD()
          .<InternalRow>mapPartitions(batches -> new BatchedColumns(batches, call, metrics), true)
          .rdd();
    }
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

  @Override
  protected List<Object> arguments() {
    return List.of(calls, child);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new TensorBatchExec(calls, newChild);
  }
}
