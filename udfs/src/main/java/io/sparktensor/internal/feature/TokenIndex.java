package io.sparktensor.internal.feature;

/**
 * A hash table of the positions in a {@link TokenList}, with linear probing.
 *
 * <p>A slot is 0, or has one more than a position in its low bits. The bits that a position never
 * needs hold part of the hash, so a probe seldom has to fetch the bytes of a wrong token.
 */
final class TokenIndex implements Positions {
  private final TokenList tokens;
  private final int[] slots;
  private final int mask;

  /** Indexes the tokens from a position on, which must all differ. */
  TokenIndex(TokenList tokens, int first) {
    this.tokens = tokens;
    this.slots = new int[2 * Integer.highestOneBit(8 + tokens.size() + tokens.size() / 2)];
    this.mask = slots.length - 1;
    for (int position = first; position < tokens.size(); position++) {
      add(position, tokens.fingerprint(position));
    }
  }

  @Override
  public int find(Token token) {
    return find(token, Hashes.fingerprint(token));
  }

  /** Returns the position of a token with this fingerprint, or {@link #ABSENT}. */
  int find(Token token, long fingerprint) {
    int tag = tag(fingerprint);
    for (int i = (int) fingerprint & mask; slots[i] != 0; i = (i + 1) & mask) {
      int position = (slots[i] & mask) - 1;
      if ((slots[i] & ~mask) == tag && tokens.matches(position, token)) {
        return position;
      }
    }
    return ABSENT;
  }

  /** Returns an index that also has the list's last token: this one, or a larger one. */
  TokenIndex withLast(long fingerprint) {
    if (tokens.size() > slots.length / 4 * 3) {
      return new TokenIndex(tokens, 0);
    }
    add(tokens.size() - 1, fingerprint);
    return this;
  }

  private void add(int position, long fingerprint) {
    int i = (int) fingerprint & mask;
    while (slots[i] != 0) {
      i = (i + 1) & mask;
    }
    slots[i] = tag(fingerprint) | (position + 1);
  }

  private int tag(long fingerprint) {
    return (int) (fingerprint >>> 32) & ~mask;
  }
}
