package io.sparktensor.internal.decode;

/** Reads one leaf of the current row into its target. */
abstract class LeafReader {
  final Target target;

  LeafReader(Target target) {
    this.target = target;
  }

  /** Appends the leaf's lists and values, or returns false, having appended nothing, for a null. */
  abstract boolean read();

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
