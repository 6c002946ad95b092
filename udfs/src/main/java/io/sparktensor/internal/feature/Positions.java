package io.sparktensor.internal.feature;

import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Finds tokens in a {@link TokenList}. */
interface Positions {
  int ABSENT = -1;

  /** Returns a token's position, or {@link #ABSENT}. */
  int find(Token token);

  /** Does the same for tokens 0 to {@code count}, of which a null is absent. */
  default void findAll(IntFunction<@Nullable Token> tokens, int count, long[] positions) {
    for (int i = 0; i < count; i++) {
      Token token = tokens.apply(i);
      positions[i] = token == null ? ABSENT : find(token);
    }
  }
}
