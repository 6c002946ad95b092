package io.sparktensor.internal.feature;

import java.io.Serializable;

/** The best of the tokens that it is offered, in memory that is bounded by how many it keeps. */
public final class Shortlist implements Serializable {
  private static final long serialVersionUID = 1L;

  private int quota;
  private TokenCounts kept = new TokenCounts();
  private boolean isFull;
  private long offered;
  private long offeredBytes;

  /** Makes a list that keeps so many tokens, at least one. */
  public Shortlist(int quota) {
    this.quota = quota;
  }

  /** Returns how large a list of this size may grow between cuts. */
  public static long withOvershoot(long size) {
    return size + size / 2;
  }

  /** Takes a token that it has not been offered before. */
  public void offer(Token token, long count) {
    offered++;
    offeredBytes += token.length();
    if (!isAbandoned() && (!isFull || Ranking.precedes(token, count, kept, quota - 1))) {
      kept.add(token, count);
      if (kept.size() > withOvershoot(quota)) {
        cut();
      }
    }
  }

  /** Puts the tokens in order, and drops those beyond the quota. */
  public void cut() {
    kept = Ranking.best(kept, quota);
    isFull = kept.size() == quota;
  }

  /** Drops every token, and from now on only measures what it is offered. */
  public void abandon() {
    quota = 0;
    kept = new TokenCounts();
  }

  public boolean isAbandoned() {
    return quota == 0;
  }

  /** Returns the tokens, which after {@link #cut} are the best, in order. */
  public TokenCounts kept() {
    return kept;
  }

  public long offered() {
    return offered;
  }

  public long offeredBytes() {
    return offeredBytes;
  }
}
