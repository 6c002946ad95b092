package io.sparktensor.internal.leaf;

import io.sparktensor.internal.vector.Column;

/** Reads one leaf of the current record into its target. */
public abstract class LeafReader {
  protected final Target target;

  protected LeafReader(Target target) {
    this.target = target;
  }

  /**
   * Appends the lists and values of one of the record's rows, which are read in order. Returns
   * false, having appended nothing, for a null.
   */
  public abstract boolean read(int row);

  /** A quicker node than the general one, for a column that is this leaf and nothing else. */
  protected RowReader.Node shortcut(Column column, RowReader.Node general) {
    return general;
  }

  /** The reader of a leaf that the file does not have. */
  static LeafReader absent(Target target) {
    return new LeafReader(target) {
      @Override
      public boolean read(int row) {
        return false;
      }
    };
  }
}
