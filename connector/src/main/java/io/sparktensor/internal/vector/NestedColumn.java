package io.sparktensor.internal.vector;

import java.util.ArrayList;
import java.util.List;

/**
 * Values inside levels of lists: a column of nested arrays, or one leaf of a column.
 *
 * @param rows has an entry for each row, which is null where the row has no value
 * @param lists outermost first; the elements of each are the entries of the next, or the values
 */
public record NestedColumn(Column rows, List<Column> lists, Column values) {
  /** A column of scalars or of nested arrays. */
  public static NestedColumn of(Column column) {
    List<Column> lists = new ArrayList<>();
    Column at = column;
    for (; at.type().is(TypeId.ARRAY); at = at.getChild(0)) {
      lists.add(at);
    }
    return new NestedColumn(column, lists, at);
  }

  public int depth() {
    return lists.size();
  }

  /** The lists of a level, or beneath the last, the values. */
  public Column level(int level) {
    return level < lists.size() ? lists.get(level) : values;
  }

  /** The index of a row's first entry at a level. */
  public int first(int level, int row) {
    int index = row;
    for (int i = 0; i < level; i++) {
      index = lists.get(i).offset(index);
    }
    return index;
  }

  /** The way to an entry of a level: its row, then its place in each list around it. */
  public int[] position(int level, int index) {
    int[] position = new int[level + 1];
    int entry = index;
    for (int at = level; at > 0; at--) {
      int list = 0;
      while (lists.get(at - 1).offset(list + 1) <= entry) {
        list++;
      }
      position[at] = entry - lists.get(at - 1).offset(list);
      entry = list;
    }
    position[0] = entry;
    return position;
  }
}
