package io.sparktensor.internal.record.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sparktensor.internal.protobuf.WireWriter;
import io.sparktensor.internal.vector.Column;
import org.jspecify.annotations.Nullable;

/** Writes one key and its value into each record where a column is not null. */
public abstract class EntryWriter implements RecordPart {
  private final String key;
  private final byte[] keyField;
  private @Nullable Column rows;
  private long[] contentSizes = new long[0];

  EntryWriter(String key) {
    this.key = key;
    this.keyField = WireWriter.field(1, key.getBytes(UTF_8));
  }

  /** Starts on so many records. Returns the column whose nulls have no entry, if there is one. */
  abstract @Nullable Column begin(int records);

  private boolean has(int record) {
    return rows == null || !rows.isNullAt(record);
  }

  /** The size that is costly to find; it is kept, and passed to the other two methods. */
  abstract long contentSize(int record);

  abstract long valueSize(long contentSize);

  abstract int writeValue(int record, int contentSize, byte[] out, int at);

  @Override
  public final void measure(int records, long[] sizes) {
    rows = begin(records);
    if (contentSizes.length < records) {
      contentSizes = new long[records];
    }
    for (int record = 0; record < records; record++) {
      if (has(record)) {
        sizes[record] += measureEntry(record);
      }
    }
  }

  @Override
  public final void write(int records, byte[] out, int[] cursors) {
    for (int record = 0; record < records; record++) {
      if (has(record)) {
        cursors[record] = writeEntry(record, out, cursors[record]);
      }
    }
  }

  long measureEntry(int record) {
    long content = contentSize(record);
    contentSizes[record] = content;
    return WireWriter.delimitedSize(entrySize(valueSize(content)));
  }

  int writeEntry(int record, byte[] out, int start) {
    int content = (int) contentSizes[record];
    int value = (int) valueSize(content);
    int at = WireWriter.putHeader(out, start, Tags.FIRST, (int) entrySize(value));
    System.arraycopy(keyField, 0, out, at, keyField.length);
    at = WireWriter.putHeader(out, at + keyField.length, Tags.SECOND, value);
    return writeValue(record, content, out, at);
  }

  private long entrySize(long valueSize) {
    return keyField.length + WireWriter.delimitedSize(valueSize);
  }

  @Override
  public final Share largestShare(int record) {
    return new Share(key, has(record) ? contentSize(record) : 0);
  }
}
