package io.sparktensor.internal.leaf;

import io.sparktensor.internal.layout.LeafPath;
import io.sparktensor.internal.options.Encoding;
import java.util.function.IntPredicate;

/** A codec's way to each wanted leaf of its current record. */
public interface LeafSource {
  /** The encoding of a wanted ML vector, or struct of {@code real} and {@code imag}. */
  Encoding encodingOf(LeafPath wanted);

  LeafReader readerOf(Target target);

  /**
   * Whether a struct is in a row of the record, whatever its wanted fields are. Ask of each row.
   */
  IntPredicate presenceOf(String structKey);
}
