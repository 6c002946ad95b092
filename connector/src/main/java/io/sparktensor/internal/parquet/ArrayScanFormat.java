package io.sparktensor.internal.parquet;

import io.sparktensor.internal.convert.SparkTypes;
import io.sparktensor.internal.spark.FileScans;
import io.sparktensor.internal.spark.SparkCompat;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.Seq;
import scala.collection.immutable.Map;

/**
 * Parquet, with its arrays of numbers decoded here. Spark still reads every other column, applies
 * the filters and says which rows there are, and it reads any file that has something unusual.
 */
public final class ArrayScanFormat extends ParquetFileFormat {
  private static final long serialVersionUID = 1L;

  private ArrayScanFormat() {}

  /** Gives a scan this format, if it reads such arrays from Parquet by their names. */
  public static SparkPlan ifItSuits(SparkPlan plan) {
    if (!(plan instanceof FileSourceScanExec scan)) {
      return plan;
    }
    StructField[] fields = scan.requiredSchema().fields();
    return FileScans.readsParquet(scan)
            && !FileScans.settingsOf(scan).parquetFieldIdReadEnabled()
            && Stream.of(fields).anyMatch(ArrayColumns::suits)
            && Stream.of(fields)
                .noneMatch(
                    field -> field.name().equalsIgnoreCase(ROW_INDEX_TEMPORARY_COLUMN_NAME()))
        ? FileScans.withFormat(scan, new ArrayScanFormat())
        : scan;
  }

  @Override
  public Function1<PartitionedFile, Iterator<InternalRow>> buildReaderWithPartitionValues(
      SparkSession spark,
      StructType dataSchema,
      StructType partitionSchema,
      StructType requiredSchema,
      Seq<Filter> filters,
      Map<String, String> options,
      Configuration hadoop) {
    @SuppressWarnings("unchecked")
    Function<StructType, Function1<PartitionedFile, Iterator<InternalRow>>> sparks =
        columns ->
            (Function1<PartitionedFile, Iterator<InternalRow>>)
                SparkCompat.invoke(
                    new ParquetFileFormat(),
                    "buildReaderWithPartitionValues",
                    spark,
                    dataSchema,
                    partitionSchema,
                    columns,
                    filters,
                    options,
                    new Configuration(hadoop)); // It gets the columns written into it.
    if (!SparkCompat.wantsBatches(options)) {
      return sparks.apply(requiredSchema);
    }
    StructField index = SparkTypes.field(ROW_INDEX_TEMPORARY_COLUMN_NAME(), DataTypes.LongType);
    StructField[] others =
        Stream.concat(
                Stream.of(index),
                Stream.of(requiredSchema.fields()).filter(field -> !ArrayColumns.suits(field)))
            .toArray(StructField[]::new);
    return new ArrayReaderFactory(
        requiredSchema,
        sparks.apply(requiredSchema),
        sparks.apply(new StructType(others)),
        new PushedFilters(SparkCompat.list(filters), spark.sessionState().conf()),
        spark.sessionState().conf().filesOpenCostInBytes(),
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .broadcast(new SerializableConfiguration(hadoop)));
  }

  /** What Spark 4 calls. */
  public Function1<PartitionedFile, Iterator<InternalRow>> buildReaderWithPartitionValues(
      SparkSession spark,
      StructType dataSchema,
      StructType partitionSchema,
      StructType requiredSchema,
      scala.collection.immutable.Seq<Filter> filters,
      Map<String, String> options,
      Configuration hadoop) {
    return buildReaderWithPartitionValues(
        spark, dataSchema, partitionSchema, requiredSchema, (Seq<Filter>) filters, options, hadoop);
  }

  /** The arrays are on the heap, wherever Spark has its own vectors. */
  @Override
  public Option<Seq<String>> vectorTypes(StructType data, StructType partitions, SQLConf settings) {
    return Option.empty();
  }

  @Override
  public String toString() {
    return "ParquetArrays";
  }
}
