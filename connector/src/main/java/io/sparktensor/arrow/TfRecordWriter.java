package io.sparktensor.arrow;

import io.sparktensor.internal.container.Compression;
import io.sparktensor.internal.layout.RecordLayout;
import io.sparktensor.internal.options.OptionErrors;
import io.sparktensor.internal.options.TfRecordOptions;
import io.sparktensor.internal.record.RecordEncoder;
import io.sparktensor.internal.record.RecordOutput;
import io.sparktensor.internal.record.WritePlan;
import io.sparktensor.internal.vector.Type;
import io.sparktensor.internal.vector.VectorAppender;
import io.sparktensor.tensor.TensorException;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * Writes Arrow record batches as one TFRecord file, with no need for Spark. The options, and the
 * bytes for the same rows, are those of the data source.
 */
public final class TfRecordWriter implements Closeable {
  private final VectorSchemaRoot root;
  private final RecordOutput file;

  /** Set while a batch is being written, so it stays set if that throws. */
  private boolean failed;

  private boolean closed;

  /** Starts a file of {@code Example} records on a stream, which it takes over. */
  public TfRecordWriter(VectorSchemaRoot root, OutputStream out) throws IOException {
    this(root, out, Map.of());
  }

  /**
   * The same with options, such as {@code compression}, {@code recordType} or {@code shape.image}.
   *
   * @throws TensorException if an option is unknown or wrong, or a column cannot be written
   */
  public TfRecordWriter(VectorSchemaRoot root, OutputStream out, Map<String, String> options)
      throws IOException {
    TfRecordOptions parsed = TfRecordOptions.parseStrictly(options);
    if (parsed.write().compression() == Compression.OTHER) {
      throw OptionErrors.needsHadoop();
    }
    List<FieldVector> vectors = root.getFieldVectors();
    Type schema =
        Type.struct(
            vectors.stream().map(FieldVector::getName).toList(),
            vectors.stream().map(VectorAppender::typeOf).toList());
    RecordLayout layout = RecordLayout.forWriting(schema, parsed, Map.of());
    this.root = root;
    this.file = new RecordOutput(new WritePlan(layout, parsed, parsed.maxRecordBytes()), () -> out);
  }

  /**
   * Writes the rows that the root has now. They are copied, so the root may then be loaded again.
   *
   * @throws TensorException if a row cannot be written, which may also be one of an earlier batch
   */
  public void writeBatch() throws IOException {
    if (failed || closed) {
      throw new IllegalStateException("The writer is closed, or an earlier batch has failed.");
    }
    failed = true;
    RecordEncoder encoder = file.encoder();
    List<VectorAppender> appenders = new ArrayList<>();
    for (FieldVector vector : root.getFieldVectors()) {
      appenders.add(new VectorAppender(vector, encoder.columns().get(appenders.size())));
    }
    for (int row = 0; row < root.getRowCount(); row++) {
      file.makeRoom();
      for (VectorAppender appender : appenders) {
        appender.add(row, row + 1L);
      }
      encoder.added(1);
    }
    failed = false;
  }

  /**
   * Writes the last rows and the index, unless a batch has failed, and closes the stream.
   *
   * @throws TensorException if one of the last rows cannot be written
   */
  @Override
  public void close() throws IOException {
    if (!closed) {
      closed = true;
      try (file) {
        if (!failed) {
          file.finish();
        }
      }
    }
  }
}
