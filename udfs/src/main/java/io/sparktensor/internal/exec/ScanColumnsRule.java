package io.sparktensor.internal.exec;

import io.sparktensor.internal.spark.FileScans;
import io.sparktensor.internal.spark.SparkCompat;
import io.sparktensor.internal.sql.TensorCall;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;

/**
 * Lets encoding and scoring take a file scan's batches, where they stand right above it. For the
 * other functions, it keeps batches of long values small.
 */
public final class ScanColumnsRule extends Rule<SparkPlan> {
  private ScanColumnsRule() {}

  public static void injectInto(SparkSessionExtensions extensions) {
    extensions.injectColumnar(
        session ->
            new ColumnarRule() {
              @Override
              public Rule<SparkPlan> postColumnarTransitions() {
                return new ScanColumnsRule();
              }
            });
  }

  @Override
  public SparkPlan apply(SparkPlan original) {
    SparkPlan plan = original.mapChildren(this::apply);
    if (plan instanceof ProjectExec project
        && beneathRows(project.child()) instanceof FileSourceScanExec scan
        && scan.outputPartitioning() instanceof UnknownPartitioning) {
      List<NamedExpression> columns = SparkCompat.list(SparkCompat.invoke(project, "projectList"));
      if (EncodeColumnsExec.suits(columns)) {
        SparkPlan batches = scan.supportsColumnar() ? scan : FileScans.ofAnyWidth(scan);
        return batches.supportsColumnar()
            ? new ColumnarToRowExec(new EncodeColumnsExec(SparkCompat.seq(columns), batches))
            : plan;
      } else if (project.child() instanceof ColumnarToRowExec && callsUs(columns)) {
        return plan.mapChildren(rows -> new ColumnarToRowExec(FileScans.inCachedBatches(scan)));
      }
    } else if (plan instanceof TensorBatchExec calls
        && calls.child() instanceof ColumnarToRowExec toRows
        && calls.takesBatchesOf(rowsInBatch(toRows.child()))) {
      return calls.withChild(toRows.child());
    }
    return plan;
  }

  private static boolean callsUs(List<NamedExpression> columns) {
    return columns.stream()
        .anyMatch(column -> ((Expression) column).exists(part -> part instanceof TensorCall));
  }

  private static SparkPlan beneathRows(SparkPlan plan) {
    return plan instanceof ColumnarToRowExec toRows ? toRows.child() : plan;
  }

  /** How many rows a full batch of an operator has, or 0 if that is not known. */
  private static int rowsInBatch(SparkPlan plan) {
    if (plan instanceof EncodeColumnsExec encoded) {
      return rowsInBatch(encoded.child());
    }
    return plan instanceof FileSourceScanExec scan
            && scan.relation().fileFormat() instanceof ParquetFileFormat
        ? scan.conf().parquetVectorizedReaderBatchSize()
        : 0;
  }
}
