package io.sparktensor.internal.source;

import io.sparktensor.internal.spark.OneChildExec;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SparkPlan;

/** Gives the rows of a columnar scan as {@link ScannedRow}s, and copies no value. */
public final class ColumnHandOverExec extends OneChildExec {
  private static final long serialVersionUID = 1L;

  public ColumnHandOverExec(SparkPlan child) {
    super(child);
  }

  @Override
  public RDD<InternalRow> doExecute() {
    // Another extension's rule may have made the scan give rows since.
    return child.supportsColumnar()
        ? child.executeColumnar().toJavaRDD().flatMap(ScannedRow::eachOf).rdd()
        : child.execute();
  }

  @Override
  protected List<Object> arguments() {
    return List.of(child);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new ColumnHandOverExec(newChild);
  }
}
