package io.sparktensor.internal.source;

import io.sparktensor.internal.parquet.ArrayScanFormat;
import io.sparktensor.internal.spark.FileScans;
import io.sparktensor.internal.spark.OneChildExec;
import io.sparktensor.internal.spark.SparkCompat;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;

/**
 * Lets a write copy the columns of a file scan, or of an operator of ours, a column at a time, also
 * through one filter and one projection. Any other plan is left to give rows, and {@link
 * BlockRowsExec} makes those of our own scan.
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
    return apply(plan, true);
  }

  private static SparkPlan apply(SparkPlan plan, boolean wholeRows) {
    if (plan instanceof WriteFilesExec write && passesRowsToOurWriter(write)) {
      return plan.mapChildren(rows -> apply(handOver(rows), true));
    } else if (plan instanceof ColumnarToRowExec toRows
        && BlockRowsExec.suits(toRows.child(), wholeRows)) {
      return new BlockRowsExec(toRows.child());
    }
    return plan.mapChildren(rows -> apply(rows, !(plan instanceof CodegenSupport)));
  }

  private static SparkPlan handOver(SparkPlan rows) {
    SparkPlan filtered = rows instanceof ProjectExec project ? project.child() : rows;
    SparkPlan scanned = filtered instanceof FilterExec filter ? filter.child() : filtered;
    if (!(scanned instanceof ColumnarToRowExec toRows
        && (toRows.child() instanceof FileSourceScanExec
            || toRows.child() instanceof OneChildExec))) {
      return rows;
    }
    SparkPlan scan = toRows.child();
    ScanQuery query =
        new ScanQuery(
            SparkCompat.list(SparkCompat.invoke(scan, "output")),
            filtered instanceof FilterExec filter ? filter.condition() : null,
            SparkCompat.list(
                SparkCompat.invoke(rows, rows instanceof ProjectExec ? "projectList" : "output")));
    List<Attribute> columns = SparkCompat.list(SparkCompat.invoke(rows, "output"));
    if (!query.isWorthwhile()) {
      return rows;
    }
    SparkPlan cached =
        scan instanceof FileSourceScanExec files ? FileScans.inCachedBatches(files) : scan;
    return new ColumnHandOverExec(query, columns, ArrayScanFormat.ifItSuits(cached));
  }

  /** For partitions and buckets, Spark sorts and projects the rows first. */
  private static boolean passesRowsToOurWriter(WriteFilesExec write) {
    return write.fileFormat() instanceof TfRecordFileFormat
        && write.bucketSpec().isEmpty()
        && SparkCompat.list(SparkCompat.invoke(write, "partitionColumns")).isEmpty();
  }
}
