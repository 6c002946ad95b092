package io.sparktensor.internal.exec;

import io.sparktensor.internal.spark.SparkCompat;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.internal.SQLConf;
import scala.Product;
import scala.collection.JavaConverters;

/**
 * Gets batches from a scan of more columns than {@code spark.sql.codegen.maxFields}. It reads
 * batches all the same, but gives rows, since no generated code of Spark's would take the batches.
 */
final class WideScans {
  private static final String MAX_FIELDS = "spark.sql.codegen.maxFields";

  private WideScans() {}

  /** Returns the scan without that limit. It may have other reasons to give rows. */
  static SparkPlan unlimited(FileSourceScanExec scan) {
    HadoopFsRelation files = scan.relation();
    SQLConf settings = files.sparkSession().sessionState().conf();
    if (scan.schema().size() <= settings.wholeStageMaxNumFields()) {
      return scan;
    }
    // A scan asks its relation's session, and other queries are using the user's.
    SparkSession own = files.sparkSession().newSession();
    SQLConf copy = own.sessionState().conf();
    copy.clear();
    JavaConverters.mapAsJavaMap(settings.getAllConfs()).forEach(copy::setConfString);
    copy.setConfString(MAX_FIELDS, Integer.toString(Integer.MAX_VALUE));

    Object[] ofFiles = Arrays.copyOf(argumentsOf(files), files.productArity() + 1);
    ofFiles[files.productArity()] = own;
    Object[] ofScan = argumentsOf(scan);
    ofScan[0] = SparkCompat.construct(HadoopFsRelation.class, ofFiles);
    return scan.makeCopy(ofScan);
  }

  private static Object[] argumentsOf(Product node) {
    return IntStream.range(0, node.productArity()).mapToObj(node::productElement).toArray();
  }
}
