package io.sparktensor.internal.feature;

/** Counts how often each token occurs. */
public final class TokenCounter {
  private final TokenCounts counts = new TokenCounts();
  private TokenIndex index = new TokenIndex(counts.tokens(), 0);

  /** Counts one occurrence, and returns whether it is the token's first. */
  public boolean add(Token token) {
    return add(token, 1);
  }

  boolean add(Token token, long count) {
    long fingerprint = Hashes.fingerprint(token);
    int position = index.find(token, fingerprint);
    if (position != Positions.ABSENT) {
      counts.increment(position, count);
      return false;
    }
    counts.add(token, count);
    index = index.withLast(fingerprint);
    return true;
  }

  public TokenCounts counts() {
    return counts;
  }
}
