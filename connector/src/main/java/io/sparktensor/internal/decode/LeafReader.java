package io.sparktensor.internal.decode;

import io.sparktensor.internal.batch.Column;
import org.jspecify.annotations.Nullable;

/** Reads one leaf of the current row into its target. */
abstract class LeafReader {
  final Target target;

  LeafReader(Target target) {
    this.target = target;
  }

  /** Appends the leaf's lists and values, or returns false, having appended nothing, for a null. */
  abstract boolean read();

  /** The column that is null throughout, because the file has nothing there or beneath it. */
  @Nullable Column missing() {
    return null;
  }

  /** The same reader, for a leaf that the file has only the arrays around. */
  final LeafReader withMissing(@Nullable Column column) {
    LeafReader outline = this;
    return new LeafReader(target) {
      @Override
      boolean read() {
        return outline.read();
      }

      @Override
      @Nullable Column missing() {
        return column;
      }
    };
  }

  /** The reader of a leaf that the file does not have. */
  static LeafReader absent(Target target) {
    return new LeafReader(target) {
      @Override
      boolean read() {
        return false;
      }
    };
  }
}
