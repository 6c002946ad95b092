package io.sparktensor.internal.source;

import io.sparktensor.internal.spark.OneChildExec;
import io.sparktensor.internal.spark.SparkCompat;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Gives the rows that a query keeps of a columnar scan as {@link ScannedRow}s, and copies no value.
 */
public final class ColumnHandOverExec extends OneChildExec {
  private static final long serialVersionUID = 1L;

  private final ScanQuery query;
  private final List<Attribute> columns;

  public ColumnHandOverExec(ScanQuery query, List<Attribute> columns, SparkPlan child) {
    super(child);
    this.query = query;
    this.columns = columns;
  }

  @Override
  public scala.collection.immutable.Seq<Attribute> output() {
    return SparkCompat.seq(columns);
  }

  @Override
  public RDD<InternalRow> doExecute() {
    ScanQuery own = query;
    // Another extension's rule may have made the scan give rows since.
    return child.supportsColumnar()
        ? child.executeColumnar().toJavaRDD().flatMap(batch -> ScannedRow.eachOf(batch, own)).rdd()
        : child.execute().toJavaRDD().filter(own::keeps).map(own::all).rdd();
  }

  @Override
  public String simpleString(int maxFields) {
    return nodeName() + " " + query;
  }

  @Override
  protected List<Object> arguments() {
    return List.of(query, columns, child);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new ColumnHandOverExec(query, columns, newChild);
  }
}
