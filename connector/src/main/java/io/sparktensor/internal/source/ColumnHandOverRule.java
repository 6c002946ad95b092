package io.sparktensor.internal.source;

import io.sparktensor.internal.spark.SparkCompat;
import java.util.Arrays;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;
import org.apache.spark.sql.types.AtomicType;

/**
 * Lets a write that takes scalar columns straight from a columnar file scan copy them a column at a
 * time. Arrays gain nothing, since a row already has each in one block.
 */
public final class ColumnHandOverRule extends Rule<SparkPlan> {
  private ColumnHandOverRule() {}

  public static void injectInto(SparkSessionExtensions extensions) {
    extensions.injectColumnar(
        session ->
            new ColumnarRule() {
              @Override
              public Rule<SparkPlan> postColumnarTransitions() {
                return new ColumnHandOverRule();
              }
            });
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    if (plan instanceof WriteFilesExec write
        && passesRowsToOurWriter(write)
        && write.child() instanceof ColumnarToRowExec toRows
        && toRows.child() instanceof FileSourceScanExec scan
        && Arrays.stream(scan.schema().fields())
            .allMatch(field -> field.dataType() instanceof AtomicType)) {
      return plan.mapChildren(replaced -> new ColumnHandOverExec(scan));
    }
    return plan.mapChildren(this::apply);
  }

  /** For partitions and buckets, Spark sorts and projects the rows first. */
  private static boolean passesRowsToOurWriter(WriteFilesExec write) {
    return write.fileFormat() instanceof TfRecordFileFormat
        && write.bucketSpec().isEmpty()
        && SparkCompat.list(SparkCompat.invoke(write, "partitionColumns")).isEmpty();
  }
}
