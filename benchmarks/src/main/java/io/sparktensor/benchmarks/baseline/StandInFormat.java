package io.sparktensor.benchmarks.baseline;

import java.io.Serializable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.CodecStreams;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.JavaConverters;
import scala.collection.Seq;
import scala.collection.immutable.Map;
import scala.runtime.AbstractFunction1;

/**
 * Stands in for the older connectors by using their technique: every record is built and parsed
 * with the generated {@code Example} classes, and checked with Hadoop's {@code PureJavaCrc32C}. It
 * knows the column types of the workloads, and the option {@code compression=gzip}.
 */
public final class StandInFormat implements FileFormat {
  static final int BUFFER_BYTES = 64 << 10;

  @Override
  public Option<StructType> inferSchema(
      SparkSession spark, Map<String, String> options, Seq<FileStatus> files) {
    return Option.empty();
  }

  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession spark, Job job, Map<String, String> options, StructType schema) {
    if (options.get("compression").contains("gzip")) {
      FileOutputFormat.setOutputCompressorClass(job, GzipCodec.class);
    }
    return new Writers();
  }

  @Override
  public Function1<PartitionedFile, Iterator<InternalRow>> buildReader(
      SparkSession spark,
      StructType dataSchema,
      StructType partitionSchema,
      StructType requiredSchema,
      Seq<Filter> filters,
      Map<String, String> options,
      Configuration hadoop) {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    return new Readers(requiredSchema, context.broadcast(new SerializableConfiguration(hadoop)));
  }

  /** The same override, with the descriptor that it has on Scala 2.13. */
  public Function1<PartitionedFile, Iterator<InternalRow>> buildReader(
      SparkSession spark,
      StructType dataSchema,
      StructType partitionSchema,
      StructType requiredSchema,
      scala.collection.immutable.Seq<Filter> filters,
      Map<String, String> options,
      Configuration hadoop) {
    return buildReader(
        spark, dataSchema, partitionSchema, requiredSchema, (Seq<Filter>) filters, options, hadoop);
  }

  private static final class Writers extends OutputWriterFactory {
    private static final long serialVersionUID = 1;

    @Override
    public String getFileExtension(TaskAttemptContext context) {
      return ".tfrecord" + CodecStreams.getCompressionExtension(context);
    }

    @Override
    public OutputWriter newInstance(String path, StructType schema, TaskAttemptContext context) {
      return new StandInWriter(path, schema, context);
    }
  }

  private static final class Readers
      extends AbstractFunction1<PartitionedFile, Iterator<InternalRow>> implements Serializable {
    private static final long serialVersionUID = 1;

    private final StructType schema;
    private final Broadcast<SerializableConfiguration> hadoop;

    Readers(StructType schema, Broadcast<SerializableConfiguration> hadoop) {
      this.schema = schema;
      this.hadoop = hadoop;
    }

    @Override
    public Iterator<InternalRow> apply(PartitionedFile file) {
      return JavaConverters.asScalaIterator(
          new StandInReader(file.toPath(), schema, hadoop.value().value()));
    }
  }
}
