package io.sparktensor.internal.record.example;

import io.sparktensor.internal.protobuf.WireWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Writes a record's features, or its feature lists. */
public final class MapWriter implements RecordPart {
  private final byte tag;
  private final List<RecordPart> entries = new ArrayList<>();
  private long[] mapSizes = new long[0];

  public MapWriter(byte tag) {
    this.tag = tag;
  }

  public void add(RecordPart entry) {
    entries.add(entry);
  }

  @Override
  public void measure(int records, long[] sizes) {
    if (mapSizes.length < records) {
      mapSizes = new long[records];
    }
    Arrays.fill(mapSizes, 0, records, 0);
    for (RecordPart entry : entries) {
      entry.measure(records, mapSizes);
    }
    for (int record = 0; record < records; record++) {
      sizes[record] += WireWriter.delimitedSize(mapSizes[record]);
    }
  }

  @Override
  public void write(int records, byte[] out, int[] cursors) {
    for (int record = 0; record < records; record++) {
      cursors[record] = WireWriter.putHeader(out, cursors[record], tag, (int) mapSizes[record]);
    }
    for (RecordPart entry : entries) {
      entry.write(records, out, cursors);
    }
  }

  @Override
  public Share largestShare(int record) {
    return Share.largest(entries, record);
  }
}
