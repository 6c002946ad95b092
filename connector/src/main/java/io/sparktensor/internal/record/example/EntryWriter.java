package io.sparktensor.internal.record.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sparktensor.internal.protobuf.LittleEndian;
import io.sparktensor.internal.protobuf.WireWriter;
import io.sparktensor.internal.vector.Column;
import org.jspecify.annotations.Nullable;

/** Writes one key and its value into each record where a column is not null. */
public abstract class EntryWriter implements RecordPart {
  private final String key;
  private final byte[] keyField;
  private final int keySize;
  private final long firstKeyWord;
  private @Nullable Column rows;
  private long[] contentSizes = new long[0];

  EntryWriter(String key) {
    this.key = key;
    byte[] text = key.getBytes(UTF_8);
    keySize = (int) WireWriter.delimitedSize(text.length);
    keyField = new byte[keySize + Long.BYTES];
    int textStart = WireWriter.putHeader(keyField, 0, Tags.FIRST, text.length);
    System.arraycopy(text, 0, keyField, textStart, text.length);
    firstKeyWord = LittleEndian.getLong(keyField, 0);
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
    int at = writeKey(out, WireWriter.putHeader(out, start, Tags.FIRST, (int) entrySize(value)));
    return writeValue(record, content, out, WireWriter.putHeader(out, at, Tags.SECOND, value));
  }

  /** Copies whole words, of which the last may reach past the key. */
  private int writeKey(byte[] out, int at) {
    LittleEndian.putLong(out, at, firstKeyWord);
    for (int i = Long.BYTES; i < keySize; i += Long.BYTES) {
      LittleEndian.putLong(out, at + i, LittleEndian.getLong(keyField, i));
    }
    return at + keySize;
  }

  private long entrySize(long valueSize) {
    return keySize + WireWriter.delimitedSize(valueSize);
  }

  @Override
  public final Share largestShare(int record) {
    return new Share(key, has(record) ? contentSize(record) : 0);
  }
}
