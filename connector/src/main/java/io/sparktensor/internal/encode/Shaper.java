package io.sparktensor.internal.encode;

import io.sparktensor.internal.batch.Column;
import io.sparktensor.internal.layout.Leaf;
import io.sparktensor.internal.layout.PadValue;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.jspecify.annotations.Nullable;

/** Holds a leaf to its declared shape: pads, cuts or refuses each row. Rows are staged flat. */
final class Shaper {
  private final Leaf leaf;
  private final List<Integer> shape;
  private final int elements;
  private final Column rows;
  private final Column values;
  private final Stager valueStager;
  private final @Nullable InternalRow pad;

  Shaper(Leaf leaf, Column rows, Stager valueStager) {
    this.leaf = leaf;
    this.shape = Objects.requireNonNull(leaf.shape());
    this.elements = leaf.options().elementsFrom(0);
    this.rows = rows;
    this.values = rows.getChild(0);
    this.valueStager = valueStager;
    Object padValue = PadValue.of(leaf);
    this.pad = padValue == null ? null : new GenericInternalRow(new Object[] {padValue});
  }

  /** The rule for one level of arrays; null if only the row's number of elements is declared. */
  @Nullable Level level(int level) {
    if (leaf.path().depth() == 1) {
      return new Level(elements, 1, -1);
    }
    return leaf.path().depth() == shape.size()
        ? new Level(shape.get(level), leaf.options().elementsFrom(level + 1), level)
        : null;
  }

  void endRow() {
    int start = rows.offset(rows.size());
    int count = values.size() - start;
    if (count != elements) {
      Level whole = new Level(elements, 1, -1);
      values.truncate(start + whole.keep(count));
      whole.pad(count);
    }
    rows.endList();
  }

  /** Stages a null row that still takes its place in a dense tensor of all rows. */
  void addNullOverZeros() {
    for (int i = 0; i < elements; i++) {
      values.addZero();
    }
    rows.endList();
    rows.markLastNull();
  }

  /** One declared size. */
  final class Level {
    private final int size;
    private final int stride;
    private final int dimension;

    private Level(int size, int stride, int dimension) {
      this.size = size;
      this.stride = stride;
      this.dimension = dimension;
    }

    /** How many of an array's elements to stage. */
    int keep(int count) {
      if (count > size ? !leaf.options().truncate() : count < size && pad == null) {
        throw EncodeErrors.wrongShape(leaf.key(), shape, dimension, count, size);
      }
      return Math.min(count, size);
    }

    /** Fills up an array that had {@code count} elements. */
    void pad(int count) {
      for (long missing = (long) (size - count) * stride; missing > 0; missing--) {
        valueStager.addValue(Objects.requireNonNull(pad), 0);
      }
    }
  }
}
