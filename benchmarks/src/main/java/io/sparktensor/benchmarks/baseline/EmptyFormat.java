package io.sparktensor.benchmarks.baseline;

import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.Seq;
import scala.collection.immutable.Map;

/** A format whose writer does nothing: Spark's own cost of making rows, which no writer escapes. */
public final class EmptyFormat implements FileFormat {

  @Override
  public Option<StructType> inferSchema(
      SparkSession spark, Map<String, String> options, Seq<FileStatus> files) {
    return Option.empty();
  }

  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession spark, Job job, Map<String, String> options, StructType schema) {
    return new Factory();
  }

  private static final class Factory extends OutputWriterFactory {
    private static final long serialVersionUID = 1;

    @Override
    public String getFileExtension(TaskAttemptContext context) {
      return "";
    }

    @Override
    public OutputWriter newInstance(String path, StructType schema, TaskAttemptContext context) {
      return new OutputWriter() {
        @Override
        public void write(InternalRow row) {}

        @Override
        public void close() {}

        @Override
        public String path() {
          return path;
        }
      };
    }
  }
}
