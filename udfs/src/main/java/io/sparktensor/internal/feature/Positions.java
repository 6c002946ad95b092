package io.sparktensor.internal.feature;

/** Finds tokens in a {@link TokenList}. */
interface Positions {
  int ABSENT = -1;

  /** Returns a token's position, or {@link #ABSENT}. */
  int find(Token token);
}
