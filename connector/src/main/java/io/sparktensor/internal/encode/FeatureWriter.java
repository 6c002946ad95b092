package io.sparktensor.internal.encode;

import io.sparktensor.internal.batch.Column;
import io.sparktensor.internal.columns.SparkTypes;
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
