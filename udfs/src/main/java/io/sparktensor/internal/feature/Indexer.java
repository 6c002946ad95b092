package io.sparktensor.internal.feature;

import java.io.Serializable;

/** Gives each token an index. Threads can share one. */
public interface Indexer extends Serializable {
  /** The index of a token that is to be left out. */
  long NONE = -1;

  long indexOf(Token token);

  /** Returns whether {@link #indexOf} throws a TensorException for some tokens. */
  boolean mayFail();
}
