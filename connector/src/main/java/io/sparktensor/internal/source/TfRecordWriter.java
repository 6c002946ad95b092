package io.sparktensor.internal.source;

import io.sparktensor.internal.container.RecordWriter;
import io.sparktensor.internal.encode.RecordEncoder;
import io.sparktensor.internal.spark.SparkCompat;
import java.io.IOException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes one file. Spark closes it whether the task succeeds or fails. */
final class TfRecordWriter extends OutputWriter {
  private static final Logger LOG = LoggerFactory.getLogger(TfRecordWriter.class);

  private final String path;
  private final RecordEncoder encoder;
  private final RecordWriter file;

  /** The limit of the record that takes the index; 0 for a file that has none. */
  private final int maxIndexedBytes;

  /** Set while a row is being written, so it stays set if that throws. */
  private boolean failed;

  private boolean closed;

  /** The batch whose rows {@code [from, to)} have been given, and are still to be staged. */
  private @Nullable ColumnarBatch waiting;

  private int from;
  private int to;

  /** Takes over the encoder and the file. */
  TfRecordWriter(String path, RecordEncoder encoder, RecordWriter file, int maxIndexedBytes) {
    this.path = path;
    this.encoder = encoder;
    this.file = file;
    this.maxIndexedBytes = maxIndexedBytes;
  }

  @Override
  public String path() {
    return path;
  }

  @Override
  public void write(InternalRow row) {
    failed = true;
    try {
      if (row instanceof ScannedRow scanned) {
        postpone(scanned);
      } else {
        flushIfFull();
        encoder.add(row);
      }
    } catch (IOException e) {
      throw SparkCompat.<RuntimeException>rethrow(e);
    }
    failed = false;
  }

  /** The rows of a batch come one after another, and are staged when it, or the file, ends. */
  private void postpone(ScannedRow row) throws IOException {
    if (waiting == null) {
      waiting = row.batch;
      from = row.index;
    } else if (waiting != row.batch || to != row.index) {
      throw new IllegalStateException("Rows of a batch were skipped on the way to " + path);
    }
    to = row.index + 1;
    if (row.isLast()) {
      stageWaiting();
    }
  }

  private void stageWaiting() throws IOException {
    while (waiting != null && from < to) {
      flushIfFull();
      from += encoder.add(waiting, from, to);
    }
    waiting = null;
  }

  /** Full batches wait for the next row, since the last record is written with the index. */
  private void flushIfFull() throws IOException {
    if (encoder.isFull()) {
      file.write(encoder.encode());
    }
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    try (encoder;
        file) {
      if (!failed) {
        stageWaiting();
        file.finishWithIndex(encoder.encode(), maxIndexedBytes);
      }
    } catch (IOException e) {
      if (!failed) {
        throw SparkCompat.<RuntimeException>rethrow(e);
      }
      LOG.warn("Could not close {} after its write failed", path, e); // The first error matters.
    }
  }
}
