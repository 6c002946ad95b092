package io.sparktensor.internal.record;

import io.sparktensor.internal.leaf.EncodeErrors;
import io.sparktensor.internal.record.example.RecordPart;
import io.sparktensor.internal.vector.Column;

/** Writes a binary column's bytes as the whole record. */
record RawWriter(String key, Column column) implements RecordPart {
  @Override
  public void measure(int records, long[] sizes) {
    if (column.hasNull()) {
      throw EncodeErrors.nullRecord(key);
    }
    for (int record = 0; record < records; record++) {
      sizes[record] += column.length(record);
    }
  }

  @Override
  public void write(int records, byte[] out, int[] cursors) {
    for (int record = 0; record < records; record++) {
      cursors[record] = column.copyTo(record, record + 1, out, cursors[record]);
    }
  }

  @Override
  public Share largestShare(int record) {
    return new Share(key, column.length(record));
  }
}
