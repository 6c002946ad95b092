package io.sparktensor.internal.feature;

import java.io.Serializable;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Gives each token an index. Threads can share one. */
public interface Indexer extends Serializable {
  /** The index of a token that is to be left out. */
  long NONE = -1;

  long indexOf(Token token);

  /** Does the same for tokens 0 to {@code count}. The index of a null means nothing. */
  default void indexAll(IntFunction<@Nullable Token> tokens, int count, long[] indices) {
    for (int i = 0; i < count; i++) {
      Token token = tokens.apply(i);
      indices[i] = token == null ? NONE : indexOf(token);
    }
  }

  /** Returns whether {@link #indexOf} throws a TensorException for some tokens. */
  boolean mayFail();
}
