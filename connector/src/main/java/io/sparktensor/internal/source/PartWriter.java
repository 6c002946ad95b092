package io.sparktensor.internal.source;

import io.sparktensor.internal.convert.RowStager;
import io.sparktensor.internal.record.RecordOutput;
import io.sparktensor.internal.spark.SparkCompat;
import java.io.IOException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes one file. Spark closes it whether the task succeeds or fails. */
final class PartWriter extends OutputWriter {
  private static final Logger LOG = LoggerFactory.getLogger(PartWriter.class);

  private final String path;
  private final RecordOutput file;
  private final RowStager stager;

  /** Set while a row is being written, so it stays set if that throws. */
  private boolean failed;

  private boolean closed;

  /** The batch whose rows {@code [from, to)} have been given, and are still to be staged. */
  private @Nullable ScannedRow waiting;

  private int from;
  private int to;

  /** Takes over the file. */
  PartWriter(String path, RecordOutput file, RowStager stager) {
    this.path = path;
    this.file = file;
    this.stager = stager;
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
        file.makeRoom();
        stager.add(row);
      }
    } catch (IOException e) {
      throw SparkCompat.<RuntimeException>rethrow(e);
    }
    failed = false;
  }

  /** The rows of a batch come one after another, and are staged when it, or the file, ends. */
  @SuppressWarnings("ReferenceEquality") // One object stands for all the rows of a batch.
  private void postpone(ScannedRow row) throws IOException {
    if (waiting == null) {
      waiting = row;
      from = row.index;
    } else if (waiting != row || to != row.index) {
      throw new IllegalStateException("Rows of a batch were skipped on the way to " + path);
    }
    to = row.index + 1;
    if (row.isLast()) {
      stageWaiting();
    }
  }

  private void stageWaiting() throws IOException {
    while (waiting != null && from < to) {
      file.makeRoom();
      from += stager.add(waiting, from, to);
    }
    waiting = null;
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    try (file) {
      if (!failed) {
        stageWaiting();
        file.finish();
      }
    } catch (IOException e) {
      if (!failed) {
        throw SparkCompat.<RuntimeException>rethrow(e);
      }
      LOG.warn("Could not close {} after its write failed", path, e); // The first error matters.
    }
  }
}
