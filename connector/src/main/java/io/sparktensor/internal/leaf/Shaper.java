package io.sparktensor.internal.leaf;

import io.sparktensor.internal.layout.Leaf;
import io.sparktensor.internal.layout.PadValue;
import io.sparktensor.internal.options.RecordType;
import io.sparktensor.internal.options.Side;
import io.sparktensor.internal.vector.Column;
import io.sparktensor.internal.vector.ColumnMemory;
import io.sparktensor.internal.vector.NestedColumn;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Holds a leaf to its declared shape: pads, cuts or refuses each row. */
final class Shaper {
  private final Leaf leaf;
  private final List<Integer> shape;
  private final int elements;
  private final boolean nullsAreZeros;

  /** Whether each level of arrays has a size of its own, or only the row as a whole. */
  private final boolean byLevel;

  /** Whether a null row still takes its place, in one dense tensor of all rows. */
  private final boolean fillsNulls;

  /** Where rows are copied if any does not fit as it is. */
  private final NestedColumn flat;

  /** The one value that pads; empty if there is none. */
  private final Column pad;

  Shaper(Leaf leaf, boolean nullsAreZeros, ColumnMemory memory) {
    this.leaf = leaf;
    this.shape = Objects.requireNonNull(leaf.shape());
    this.elements = leaf.options().elementsFrom(0);
    this.nullsAreZeros = nullsAreZeros;
    this.byLevel = shape.size() > 1 && shape.size() == leaf.path().depth();
    this.fillsNulls = leaf.recordType() == RecordType.BATCH;
    this.flat = NestedColumn.of(memory.add(leaf.path().element().nest(1)));
    this.pad = memory.add(leaf.path().element());
    Optional.ofNullable(PadValue.of(leaf)).ifPresent(value -> value.accept(pad));
  }

  /** Returns the column itself if it fits, and otherwise a copy with one list for each row. */
  NestedColumn apply(NestedColumn staged) {
    if (fits(staged)) {
      return staged;
    }
    flat.rows().truncate(0);
    for (int row = 0; row < staged.rows().size(); row++) {
      if (staged.rows().isNullAt(row)) {
        addNullRow();
      } else {
        add(staged, 0, row);
        flat.rows().addList(elements);
      }
    }
    return flat;
  }

  private boolean fits(NestedColumn staged) {
    for (int level = 0; level < (byLevel ? shape.size() : 1); level++) {
      Column lists = staged.level(level);
      for (int i = 0; i < lists.size(); i++) {
        int depth = staged.depth();
        int count = byLevel ? lists.length(i) : staged.first(depth, i + 1) - staged.first(depth, i);
        if ((level == 0 && lists.isNullAt(i)) ? fillsNulls : count != size(level)) {
          return false;
        }
      }
    }
    return true;
  }

  private int size(int level) {
    return byLevel ? shape.get(level) : elements;
  }

  private void addNullRow() {
    for (int i = 0; fillsNulls && i < elements; i++) {
      flat.values().addZero();
    }
    flat.rows().addList(fillsNulls ? elements : 0);
    flat.rows().markLastNull();
  }

  /** Copies one array, or if only the whole row has a size, all the values beneath it. */
  private void add(NestedColumn staged, int level, int index) {
    int inner = byLevel ? level + 1 : staged.depth();
    int from = index;
    int to = index + 1;
    for (int at = level; at < inner; at++) {
      checkNoNull(staged.level(at), from, to);
      from = staged.level(at).offset(from);
      to = staged.level(at).offset(to);
    }
    int size = size(level);
    int count = to - from;
    if (count > size ? leaf.options().truncate() == Side.NONE : count < size && pad.size() == 0) {
      throw EncodeErrors.wrongShape(leaf.key(), shape, byLevel ? level : -1, count, size);
    }
    int kept = Math.min(count, size);
    int first = leaf.options().truncate() == Side.LEFT ? to - kept : from;
    int missing =
        kept == size ? 0 : (size - kept) * (byLevel ? leaf.options().elementsFrom(inner) : 1);
    pad(leaf.options().padsLeft() ? missing : 0);
    if (inner == staged.depth()) {
      checkNoNull(staged.values(), first, first + kept);
      flat.values().addFrom(staged.values(), first, first + kept);
    } else {
      for (int i = first; i < first + kept; i++) {
        add(staged, inner, i);
      }
    }
    pad(leaf.options().padsLeft() ? 0 : missing);
  }

  /** Doubles the run of pad values, so that a long one takes few copies. */
  private void pad(int count) {
    Column values = flat.values();
    int start = values.size();
    values.reserve(count);
    for (int done = 0; done < count; done = values.size() - start) {
      if (done == 0) {
        values.addFrom(pad, 0, 1);
      } else {
        values.addFrom(values, start, start + Math.min(done, count - done));
      }
    }
  }

  private void checkNoNull(Column column, int from, int to) {
    if (!nullsAreZeros && column.firstNull(from, to) >= 0) {
      throw EncodeErrors.nullElement(leaf.key());
    }
  }
}
