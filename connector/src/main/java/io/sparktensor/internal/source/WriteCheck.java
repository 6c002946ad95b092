package io.sparktensor.internal.source;

import io.sparktensor.internal.spark.SparkCompat;
import java.util.List;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.collection.JavaConverters;
import scala.runtime.BoxedUnit;

/**
 * Plans a write before it starts. Spark shows a file format its options only after an overwrite has
 * deleted the old files, so without this rule a mistyped option would cost them.
 */
public final class WriteCheck extends Rule<LogicalPlan> {
  private final SparkSession session;

  private WriteCheck(SparkSession session) {
    this.session = session;
  }

  public static void injectInto(SparkSessionExtensions extensions) {
    extensions.injectCheckRule(
        session ->
            plan -> {
              new WriteCheck(session).apply(plan);
              return BoxedUnit.UNIT;
            });
  }

  /** A running session takes no more checks, but it does take rules for its optimizer. */
  public static synchronized void addTo(SparkSession session) {
    ExperimentalMethods hooks = session.experimental();
    List<Object> rules = SparkCompat.list(SparkCompat.invoke(hooks, "extraOptimizations"));
    if (rules.stream()
        .noneMatch(rule -> rule instanceof WriteCheck own && own.session == session)) {
      rules.removeIf(WriteCheck.class::isInstance); // A cloned session has its parent's.
      rules.add(new WriteCheck(session));
      SparkCompat.invoke(hooks, "extraOptimizations_$eq", SparkCompat.seq(rules));
    }
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof InsertIntoHadoopFsRelationCommand write
        && write.fileFormat() instanceof TfRecordFileFormat) {
      new WriterFactory(
          dataSchema(write),
          JavaConverters.mapAsJavaMap(write.options()),
          session.sessionState().newHadoopConfWithOptions(write.options()));
    }
    return plan;
  }

  private static StructType dataSchema(InsertIntoHadoopFsRelationCommand write) {
    List<Attribute> columns = SparkCompat.list(SparkCompat.invoke(write, "outputColumns"));
    List<Attribute> partitions = SparkCompat.list(SparkCompat.invoke(write, "partitionColumns"));
    return new StructType(
        columns.stream()
            .filter(
                column -> partitions.stream().noneMatch(p -> p.exprId().equals(column.exprId())))
            .map(
                column ->
                    new StructField(column.name(), column.dataType(), true, column.metadata()))
            .toArray(StructField[]::new));
  }
}
