package io.sparktensor.internal.encode;

import io.sparktensor.internal.batch.Column;
import io.sparktensor.internal.columns.SparkTypes;
import io.sparktensor.internal.protobuf.WireWriter;
import io.sparktensor.internal.record.example.Tags;
import java.util.function.Function;

/** Writes a {@code Feature} of all that a row has at one level of its lists. */
final class FeatureWriter extends EntryWriter {
  private final Column[] lists;
  private final ValueList values;

  private FeatureWriter(String key, Column rows, int level, Function<Column, ValueList> content) {
    super(key, rows);
    lists = new Column[level];
    Column at = rows;
    for (int i = 0; i < level; i++) {
      lists[i] = at;
      at = at.getChild(0);
    }
    values = content.apply(at);
  }

  /** The values beneath all of the column's lists. */
  static FeatureWriter ofValues(String key, Column rows) {
    return new FeatureWriter(key, rows, SparkTypes.depth(rows.dataType()), ValueList::of);
  }

  /** The lengths of the lists that are {@code level} levels inside each row. */
  static FeatureWriter ofLengths(String key, Column rows, int level) {
    return new FeatureWriter(key, rows, level, ValueList::lengthsOf);
  }

  @Override
  long measureEntry(int record) {
    int small = smallEntrySize(record);
    return small > 0 ? 2 + small : super.measureEntry(record);
  }

  @Override
  int writeEntry(int record, byte[] out, int start) {
    int small = smallEntrySize(record);
    if (small == 0) {
      return super.writeEntry(record, out, start);
    }
    int at = writeKey(out, WireWriter.putHeader(out, start, Tags.FIRST, small));
    return values.writeSmall(record, small - keySize() - Tags.SMALL_VALUE_HEADER, out, at);
  }

  /** The size of a scalar's entry if all its lengths take one byte, as nearly all do; else 0. */
  private int smallEntrySize(int record) {
    if (lists.length > 0) {
      return 0;
    }
    long size = (long) keySize() + Tags.SMALL_VALUE_HEADER + values.runLength(record);
    return size < 0x80 ? (int) size : 0;
  }

  @Override
  long contentSize(int record) {
    return values.payloadSize(first(record), first(record + 1));
  }

  @Override
  long valueSize(long contentSize) {
    return values.featureSize(contentSize);
  }

  @Override
  int writeValue(int record, int contentSize, byte[] out, int at) {
    return values.write(first(record), first(record + 1), contentSize, out, at);
  }

  private int first(int record) {
    int index = record;
    for (Column list : lists) {
      index = list.offset(index);
    }
    return index;
  }
}
