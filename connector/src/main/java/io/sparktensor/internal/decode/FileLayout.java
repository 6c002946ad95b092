package io.sparktensor.internal.decode;

import io.sparktensor.internal.layout.Encoding;
import io.sparktensor.internal.layout.LeafPath;
import java.util.function.BooleanSupplier;

/** What is known of a file's records, and so how each wanted leaf is to be read from them. */
interface FileLayout {
  CurrentRecord record();

  boolean isBatch();

  /** The encoding of a wanted ML vector, or struct of {@code real} and {@code imag}. */
  Encoding encodingOf(LeafPath wanted);

  LeafReader readerOf(Target target);

  /** Whether a struct is in the current row, whatever its wanted fields are. */
  BooleanSupplier presenceOf(String structKey);
}
