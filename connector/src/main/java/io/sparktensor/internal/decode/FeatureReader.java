package io.sparktensor.internal.decode;

import io.sparktensor.internal.layout.Encoding;
import io.sparktensor.internal.layout.Leaf;
import io.sparktensor.internal.record.example.Feature;
import io.sparktensor.internal.record.example.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a leaf from plain features or a feature list, in whichever form the record has it. */
final class FeatureReader extends LeafReader {
  private final CurrentRecord record;
  private final Feature feature;
  private final FeatureSlots slots;
  private final @Nullable List<Integer> shape;
  private final int elements;
  private final boolean prefersSteps;

  FeatureReader(Target target, CurrentRecord record, FeatureSlots slots, Leaf leaf) {
    super(target);
    this.record = record;
    this.feature = record.feature;
    this.slots = slots;
    this.shape = leaf.shape();
    this.elements = shape == null ? -1 : leaf.options().elementsFrom(0);
    this.prefersSteps = leaf.options().encoding() == Encoding.SEQUENCE || target.depth > 1;
  }

  @Override
  boolean read() {
    if (!(prefersSteps && record.lists.has(slots.steps()))
        && record.context.read(slots.list(), feature)) {
      return readList();
    }
    if (record.lists.read(slots.steps(), record.steps)) {
      return readSteps();
    }
    return record.context.has(slots.flatValues()) && readRowLengths();
  }

  /** Whether a plain feature of one value is all that the leaf needs. */
  boolean isPlainScalar() {
    return target.depth == 0 && shape == null && !prefersSteps;
  }

  int listSlot() {
    return slots.list();
  }

  private boolean readList() {
    int count = feature.count();
    if (shape != null && count != elements) {
      throw DecodeErrors.wrongShape(target.key, shape, count);
    }
    if (target.depth == 0) {
      return addSingle();
    }
    if (target.depth == 1) {
      target.addList(0, count);
    } else if (shape != null && shape.size() == target.depth) {
      addShape(shape);
    } else {
      throw DecodeErrors.wrongDepth(target, shape == null ? 1 : shape.size());
    }
    target.addValues(feature);
    return true;
  }

  private boolean addSingle() {
    if (feature.count() > 1) {
      throw DecodeErrors.notScalar(target.key, feature.count());
    }
    target.addValues(feature);
    return feature.count() == 1;
  }

  private void addShape(List<Integer> sizes) {
    int lists = 1;
    for (int level = 0; level < sizes.size(); level++) {
      int size = sizes.get(level);
      for (int i = 0; i < lists; i++) {
        target.addList(level, size);
      }
      lists *= size;
    }
  }

  private boolean readSteps() {
    if (target.depth != 1 && target.depth != 2) {
      throw DecodeErrors.wrongDepth(target, 2);
    }
    int steps = 0;
    for (; record.steps.next(feature); steps++) {
      if (target.depth == 1) {
        if (!addSingle()) {
          target.addNullValue();
        }
      } else if (feature.kind() == Kind.NONE) {
        target.addNullList(1);
      } else {
        target.addList(1, feature.count());
        target.addValues(feature);
      }
    }
    target.addList(0, steps);
    return true;
  }

  /** Goes from the values outwards, so that each level's lengths are checked against a count. */
  private boolean readRowLengths() {
    List<Integer> lengths = slots.rowLengths();
    boolean typed = record.context.read(slots.flatValues(), feature);
    if (!record.context.has(lengths.get(0)) && (!typed || target.depth < 2)) {
      return false;
    }
    if (target.depth < 2 || record.context.has(lengths.get(target.depth - 1))) {
      throw DecodeErrors.wrongDepth(target, Math.max(2, target.depth + 1));
    }
    target.addValues(feature);
    int inner = feature.count();
    for (int level = target.depth - 1; level > 0; level--) {
      if (record.context.has(lengths.get(level - 1))) {
        typed |= record.context.read(lengths.get(level - 1), feature);
        inner = addLengths(level, inner);
      } else if (level == target.depth - 1
          && level > 1
          && record.context.has(lengths.get(level - 2))) {
        inner = addVectors(level, inner);
      } else {
        throw DecodeErrors.wrongDepth(target, level);
      }
    }
    if (typed) {
      target.addList(0, inner);
    }
    return typed;
  }

  /**
   * In TensorFlow Datasets the innermost lengths may count vectors, whose one size is not stored.
   * Adds those, and returns how many.
   */
  private int addVectors(int level, int values) {
    record.context.read(slots.rowLengths().get(level - 2), feature);
    long vectors = feature.sumOfLengths();
    if (vectors < 0 || vectors > values || (vectors == 0 ? values : values % vectors) != 0) {
      throw DecodeErrors.badRowLengths(target.key, level - 2, values);
    }
    for (int i = 0; i < vectors; i++) {
      target.addList(level, (int) (values / vectors));
    }
    return (int) vectors;
  }

  /** Adds the current feature's lengths, which must sum to {@code total}; returns how many. */
  private int addLengths(int level, int total) {
    long left = total;
    if (feature.count() > 0 && feature.kind() != Kind.INT64) {
      throw DecodeErrors.badRowLengths(target.key, level - 1, total);
    }
    for (int pending = feature.count(); pending > 0; ) {
      int count = feature.nextLongs(record.longs);
      for (int i = 0; i < count; i++) {
        long length = record.longs[i];
        if (length < 0 || length > left) {
          throw DecodeErrors.badRowLengths(target.key, level - 1, total);
        }
        left -= length;
        target.addList(level, (int) length);
      }
      pending -= count;
    }
    if (left != 0) {
      throw DecodeErrors.badRowLengths(target.key, level - 1, total);
    }
    return feature.count();
  }
}
