package io.sparktensor.internal.encode;

import io.sparktensor.internal.batch.Columns;
import io.sparktensor.internal.container.Records;
import io.sparktensor.internal.layout.RecordLayout;
import io.sparktensor.internal.layout.RecordType;
import io.sparktensor.internal.layout.TfRecordOptions;
import io.sparktensor.internal.record.example.EmbeddedSchema;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Turns rows into records, a batch at a time. It owns Arrow memory until it is closed. */
public final class RecordEncoder implements AutoCloseable {
  /** A batch ends at about this size, so that it is still in the cache when it is written. */
  private static final int STAGE_BYTES = 64 << 10;

  private static final int STAGE_ROWS = 1024;
  private static final int BATCH_RECORD_BYTES = 64 << 20;

  private final Columns staged = new Columns("staged rows");
  private final Columns derived = new Columns("derived features");
  private final Records records = new Records();
  private final Staging staging;
  private final RecordPlan plan;
  private final boolean batched;
  private final int maxRows;
  private final long maxStagedBytes;
  private final int maxRecordBytes;

  /** The layout to embed in the next record, if any. */
  private @Nullable String layoutJson;

  private int rows;
  private long bytesPerRow;

  /** The layout must have been planned for writing. */
  public RecordEncoder(
      RecordLayout layout, TfRecordOptions options, boolean embedSchema, long maxTensorBytes) {
    batched = layout.recordType() == RecordType.BATCH;
    maxRows = batched ? options.rowsPerRecord() : STAGE_ROWS;
    maxRecordBytes = Math.min(options.maxRecordBytes(), Records.MAX_SIZE);
    // A quarter leaves room for the last row, and for varints that are longer than their values.
    long batchBytes = Math.min(BATCH_RECORD_BYTES, Math.min(maxRecordBytes, maxTensorBytes) / 4);
    maxStagedBytes = batched ? batchBytes : STAGE_BYTES;
    layoutJson =
        embedSchema && layout.recordType() != RecordType.BYTE_ARRAY ? layout.toJson() : null;
    staging = new Staging(staged, options);
    try {
      plan = new RecordPlan(layout, staging, derived, maxTensorBytes);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Stages a row. */
  public void add(InternalRow row) {
    staging.add(row);
    rows++;
  }

  /**
   * Stages the first of a batch's rows {@code [from, to)} a column at a time, and returns how many:
   * at least one, and no more than would be staged one by one until {@link #isFull}.
   */
  public int add(ColumnarBatch batch, int from, int to) {
    long room = maxStagedBytes - staged.byteSize();
    // A guess that is too high is staged in vain, so this one is a little low.
    long guess = room / (bytesPerRow + bytesPerRow / 8 + 1);
    int count = (int) Math.max(1, Math.min(guess, Math.min(to - from, maxRows - rows)));
    while (!staging.add(batch, from, count, count == 1 ? Long.MAX_VALUE : room)) {
      staged.truncate(rows);
      count /= 2;
    }
    rows += count;
    bytesPerRow = staged.byteSize() / rows;
    return count;
  }

  /** Whether it is time to {@link #encode}. */
  public boolean isFull() {
    return rows >= maxRows || (rows > 0 && staged.byteSize() >= maxStagedBytes);
  }

  /** Returns the records of the staged rows, which are valid until the next call. */
  public Records encode() {
    records.clear(batched ? rows : 1);
    if (rows == 0) {
      return records;
    }
    plan.derive(rows);
    byte[] schema =
        layoutJson == null
            ? new byte[0]
            : new EmbeddedSchema(layoutJson, batched ? rows : 0).toField();
    long[] sizes = new long[batched ? 1 : rows];
    sizes[0] = schema.length;
    plan.parts().forEach(part -> part.measure(sizes.length, sizes));

    int[] cursors = place(sizes);
    byte[] buffer = records.bytes();
    System.arraycopy(schema, 0, buffer, cursors[0], schema.length);
    cursors[0] += schema.length;
    plan.parts().forEach(part -> part.write(sizes.length, buffer, cursors));
    if (layoutJson != null) {
      EmbeddedSchema.seal(buffer, records.start(0) + schema.length, cursors[0]);
      layoutJson = batched ? layoutJson : null;
    }
    discardRows();
    return records;
  }

  /** One row as a record with no frame. Whatever was staged before is dropped. */
  public byte[] encodeOne(InternalRow row) {
    discardRows();
    add(row);
    encode();
    return Arrays.copyOfRange(
        records.bytes(), records.start(0), records.start(0) + records.size(0));
  }

  private void discardRows() {
    staged.truncate(0);
    rows = 0;
  }

  /** Checks the sizes, makes room, and returns where each payload goes. */
  private int[] place(long[] sizes) {
    int[] starts = new int[sizes.length];
    for (int record = 0; record < sizes.length; record++) {
      if (sizes[record] > maxRecordBytes || !records.add(sizes[record])) {
        String column = RecordPart.Share.largest(plan.parts(), record).column();
        throw EncodeErrors.recordTooLong(sizes[record], maxRecordBytes, column);
      }
      starts[record] = records.start(record);
    }
    return starts;
  }

  @Override
  public void close() {
    staged.close();
    derived.close();
  }
}
