package io.sparktensor.benchmarks.baseline;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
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

/**
 * A format whose writer does not look at its rows: the least that a writer of rows costs. It writes
 * nothing, or with the option {@link #BYTES_PER_ROW}, so many zeros for each row.
 */
public final class EmptyFormat implements FileFormat {
  /** The name of the option. */
  public static final String BYTES_PER_ROW = "bytesPerRow";

  /**
   * With this option the zeros get Hadoop's {@code .crc} side files, as the stand-in's records do.
   */
  public static final String SIDE_FILES = "sideFiles";

  @Override
  public Option<StructType> inferSchema(
      SparkSession spark, Map<String, String> options, Seq<FileStatus> files) {
    return Option.empty();
  }

  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession spark, Job job, Map<String, String> options, StructType schema) {
    return new Factory(
        Integer.parseInt(options.getOrElse(BYTES_PER_ROW, () -> "0")),
        options.contains(SIDE_FILES));
  }

  private static final class Factory extends OutputWriterFactory {
    private static final long serialVersionUID = 1;

    private final int bytesPerRow;
    private final boolean sideFiles;

    Factory(int bytesPerRow, boolean sideFiles) {
      this.sideFiles = sideFiles;
      this.bytesPerRow = bytesPerRow;
    }

    @Override
    public String getFileExtension(TaskAttemptContext context) {
      return "";
    }

    @Override
    public OutputWriter newInstance(String path, StructType schema, TaskAttemptContext context) {
      try {
        LocalFileSystem local = FileSystem.getLocal(context.getConfiguration());
        OutputStream out =
            bytesPerRow == 0
                ? OutputStream.nullOutputStream()
                : (sideFiles ? local : local.getRawFileSystem()).create(new Path(path));
        return new ZeroWriter(path, out, bytesPerRow);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static final class ZeroWriter extends OutputWriter {
    private final String path;
    private final OutputStream out;
    private final int bytesPerRow;
    private final byte[] zeros = new byte[StandInFormat.BUFFER_BYTES];
    private int owed;

    ZeroWriter(String path, OutputStream out, int bytesPerRow) {
      this.path = path;
      this.out = out;
      this.bytesPerRow = bytesPerRow;
    }

    @Override
    public void write(InternalRow row) {
      try {
        for (owed += bytesPerRow; owed >= zeros.length; owed -= zeros.length) {
          out.write(zeros);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void close() {
      try (out) {
        out.write(zeros, 0, owed);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public String path() {
      return path;
    }
  }
}
