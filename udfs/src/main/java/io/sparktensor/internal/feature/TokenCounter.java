package io.sparktensor.internal.feature;

/** Counts how often each token occurs. */
public final class TokenCounter {
  private final TokenCounts counts = new TokenCounts();
  private TokenIndex index = new TokenIndex(counts.tokens(), 0);

  /** Counts one occurrence, and returns whether it is the token's first. */
  public boolean add(Token token) {
    long fingerprint = Hashes.fingerprint(token);
    int position = index.find(token, fingerprint);
    if (position != Positions.ABSENT) {
      counts.increment(position);
      return false;
    }
    counts.add(token, 1);
    index = index.withLast(fingerprint);
    return true;
  }

  public TokenCounts counts() {
    return counts;
  }
}
