package io.sparktensor.internal.source;

import io.sparktensor.internal.container.Compression;
import io.sparktensor.internal.container.RecordWriter;
import io.sparktensor.internal.encode.RecordEncoder;
import io.sparktensor.internal.layout.LayoutErrors;
import io.sparktensor.internal.layout.Leaf;
import io.sparktensor.internal.layout.RecordLayout;
import io.sparktensor.internal.layout.RecordType;
import io.sparktensor.internal.layout.TfRecordOptions;
import io.sparktensor.internal.spark.SparkCompat;
import io.sparktensor.internal.spark.TensorSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A write, planned and checked on the driver; in a task it opens the files. */
final class WriterFactory extends OutputWriterFactory {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(WriterFactory.class);

  private final TfRecordOptions options;
  private final RecordLayout layout;
  private final long maxTensorBytes;
  private final String extension;

  private WriterFactory(StructType schema, TfRecordOptions options, Configuration hadoop) {
    this.options = options;
    this.layout = RecordLayout.forWriting(schema, options);
    this.maxTensorBytes = TensorSettings.maxTensorBytes();
    this.extension =
        switch (options.compression()) {
          case NONE -> ".tfrecord";
          case GZIP -> ".tfrecord.gz";
          case ZLIB -> ".tfrecord.deflate";
          case OTHER -> ".tfrecord" + workingCodec(hadoop).getDefaultExtension();
        };
  }

  /** Plans a write, and refuses whatever can be refused without the rows. */
  static WriterFactory plan(StructType schema, Map<String, String> given, Configuration hadoop) {
    WriterFactory write = new WriterFactory(schema, TfRecordOptions.parse(given), hadoop);
    write.layout.checkSizes(write.options, write.maxTensorBytes);
    return write;
  }

  /** Logs what the user may not expect of this write. */
  void warn() {
    List<String> rounded = layout.leaves().stream().filter(Leaf::isRounded).map(Leaf::key).toList();
    if (!rounded.isEmpty()) {
      LOG.warn(
          "Columns {} are rounded to float32, the only floats that a feature has. Set encoding.<column>=tensor to keep one exact.",
          rounded);
    }
    if (options.compression() == Compression.OTHER) {
      LOG.warn(
          "TensorFlow cannot read files compressed with {}; it reads gzip and zlib.",
          options.codecClass());
    }
  }

  @Override
  public String getFileExtension(TaskAttemptContext context) {
    return extension;
  }

  @Override
  public OutputWriter newInstance(String path, StructType schema, TaskAttemptContext context) {
    RecordEncoder encoder =
        new RecordEncoder(layout, options, options.embedSchema(), maxTensorBytes);
    try {
      boolean indexed =
          options.embedSchema()
              && layout.recordType() != RecordType.BYTE_ARRAY
              && options.compression() != Compression.OTHER;
      RecordWriter file = open(new Path(path), context.getConfiguration());
      return new TfRecordWriter(path, encoder, file, indexed ? options.maxRecordBytes() : 0);
    } catch (IOException | RuntimeException e) {
      encoder.close();
      throw SparkCompat.<RuntimeException>rethrow(e);
    }
  }

  private RecordWriter open(Path path, Configuration hadoop) throws IOException {
    OutputStream out = path.getFileSystem(hadoop).create(path, false);
    if (options.compression() == Compression.OTHER) {
      out = codec(hadoop).createOutputStream(out);
    }
    return new RecordWriter(out, options.compression(), options.compressionLevel());
  }

  private CompressionCodec codec(Configuration hadoop) {
    String name = Objects.requireNonNull(options.codecClass());
    Class<?> found = hadoop.getClassByNameOrNull(name);
    if (found == null || !CompressionCodec.class.isAssignableFrom(found)) {
      throw LayoutErrors.badCompression(name);
    }
    return ReflectionUtils.newInstance(found.asSubclass(CompressionCodec.class), hadoop);
  }

  /** A codec's class can be there without its native library. */
  private CompressionCodec workingCodec(Configuration hadoop) {
    CompressionCodec codec = codec(hadoop);
    try {
      codec.createOutputStream(OutputStream.nullOutputStream()).close();
    } catch (IOException | RuntimeException | LinkageError e) {
      throw LayoutErrors.codecFails(codec.getClass().getName(), e);
    }
    return codec;
  }
}
