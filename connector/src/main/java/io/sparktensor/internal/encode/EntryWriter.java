package io.sparktensor.internal.encode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sparktensor.internal.batch.Column;
import io.sparktensor.internal.example.Wire;

/** Writes one key and its value into each record where a column is not null. */
abstract class EntryWriter implements RecordPart {
  private final String key;
  private final byte[] keyField;
  private final Column rows;
  private long[] contentSizes = new long[0];

  EntryWriter(String key, Column rows) {
    this.key = key;
    this.rows = rows;
    byte[] text = key.getBytes(UTF_8);
    keyField = new byte[(int) Wire.delimitedSize(text.length)];
    int textStart = Wire.putHeader(keyField, 0, Wire.FIRST, text.length);
    System.arraycopy(text, 0, keyField, textStart, text.length);
  }

  /** The size that is costly to find; it is kept, and passed to the other two methods. */
  abstract long contentSize(int record);

  abstract long valueSize(long contentSize);

  abstract int writeValue(int record, int contentSize, byte[] out, int at);

  @Override
  public final void measure(int records, long[] sizes) {
    if (contentSizes.length < records) {
      contentSizes = new long[records];
    }
    for (int record = 0; record < records; record++) {
      if (!rows.isNullAt(record)) {
        long content = contentSize(record);
        contentSizes[record] = content;
        sizes[record] += Wire.delimitedSize(entrySize(valueSize(content)));
      }
    }
  }

  @Override
  public final void write(int records, byte[] out, int[] cursors) {
    for (int record = 0; record < records; record++) {
      if (!rows.isNullAt(record)) {
        int content = (int) contentSizes[record];
        int value = (int) valueSize(content);
        int at = Wire.putHeader(out, cursors[record], Wire.FIRST, (int) entrySize(value));
        System.arraycopy(keyField, 0, out, at, keyField.length);
        at = Wire.putHeader(out, at + keyField.length, Wire.SECOND, value);
        cursors[record] = writeValue(record, content, out, at);
      }
    }
  }

  private long entrySize(long valueSize) {
    return keyField.length + Wire.delimitedSize(valueSize);
  }

  @Override
  public final Share largestShare(int record) {
    return new Share(key, rows.isNullAt(record) ? 0 : contentSizes[record]);
  }
}
