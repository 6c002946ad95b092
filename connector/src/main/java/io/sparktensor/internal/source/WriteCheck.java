package io.sparktensor.internal.source;

import io.sparktensor.internal.layout.RecordLayout;
import io.sparktensor.internal.layout.TfRecordOptions;
import io.sparktensor.internal.layout.Types;
import io.sparktensor.internal.spark.SparkCompat;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.collection.JavaConverters;
import scala.runtime.BoxedUnit;

/**
 * Plans a write during analysis. Spark shows a file format its options only after an overwrite has
 * deleted the old files, so without this rule a mistyped option would cost them.
 */
public final class WriteCheck {
  private WriteCheck() {}

  public static void injectInto(SparkSessionExtensions extensions) {
    extensions.injectCheckRule(session -> WriteCheck::check);
  }

  private static BoxedUnit check(LogicalPlan plan) {
    if (plan instanceof InsertIntoHadoopFsRelationCommand write
        && write.fileFormat() instanceof TfRecordFileFormat) {
      RecordLayout.forWriting(
          dataSchema(write), TfRecordOptions.parse(JavaConverters.mapAsJavaMap(write.options())));
    }
    return BoxedUnit.UNIT;
  }

  private static StructType dataSchema(InsertIntoHadoopFsRelationCommand write) {
    List<Attribute> columns = SparkCompat.list(SparkCompat.invoke(write, "outputColumns"));
    List<Attribute> partitions = SparkCompat.list(SparkCompat.invoke(write, "partitionColumns"));
    return new StructType(
        columns.stream()
            .filter(
                column -> partitions.stream().noneMatch(p -> p.exprId().equals(column.exprId())))
            .map(column -> Types.field(column.name(), column.dataType()))
            .toArray(StructField[]::new));
  }
}
