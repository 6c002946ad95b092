package io.sparktensor.internal.source;

import io.sparktensor.internal.convert.ColumnView;
import io.sparktensor.internal.spark.OneChildExec;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.StructType;
import scala.collection.JavaConverters;

/** Makes rows of our scan's batches, with each array of numbers copied as one block. */
public final class BlockRowsExec extends OneChildExec {
  private static final long serialVersionUID = 1L;

  public BlockRowsExec(SparkPlan child) {
    super(child);
  }

  static boolean suits(SparkPlan plan) {
    return plan instanceof FileSourceScanExec scan
        && scan.relation().fileFormat() instanceof TfRecordFileFormat
        && Arrays.stream(scan.schema().fields())
            .anyMatch(field -> ColumnView.hasBlocks(field.dataType()));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    if (!child.supportsColumnar()) {
      return child.execute();
    }
    StructType schema = child.schema();
    return child
        .executeColumnar()
        .toJavaRDD()
        .<InternalRow>mapPartitions(
            batches ->
                JavaConverters.asJavaIterator(
                    new RowIterator(JavaConverters.asScalaIterator(batches), schema)),
            true)
        .rdd();
  }

  @Override
  protected List<Object> arguments() {
    return List.of(child);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new BlockRowsExec(newChild);
  }
}
