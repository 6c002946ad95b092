package io.sparktensor.internal.feature;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keras's {@code Hashing}. */
public final class Hasher implements Indexer {
  private static final long serialVersionUID = 1L;

  private final long numBins;
  private final @Nullable Token mask;
  private final long[] salt;

  private Hasher(long numBins, @Nullable Token mask, long[] salt) {
    this.numBins = numBins;
    this.mask = mask;
    this.salt = salt;
  }

  /**
   * Returns a hasher for tokens of one kind.
   *
   * @param salt no key, one that serves twice, or two
   */
  public static Hasher of(Token.Kind kind, long numBins, @Nullable Object mask, List<Long> salt) {
    check(numBins, salt);
    if (mask != null) {
      kind.check("mask_value", mask);
    }
    return new Hasher(
        numBins,
        mask == null || numBins == 1 ? null : Token.of(mask),
        salt.stream().mapToLong(Long::longValue).toArray());
  }

  /** Refuses what is wrong for tokens of any kind. */
  public static void check(long numBins, List<Long> salt) {
    FeatureErrors.checkRange("num_bins", numBins, 1, Long.MAX_VALUE);
    if (salt.size() > 2) {
      throw FeatureErrors.tooMuchSalt(salt.size());
    }
  }

  @Override
  public long indexOf(Token token) {
    if (mask == null) {
      return Long.remainderUnsigned(hash(token), numBins);
    }
    return token.sameAs(mask) ? 0 : 1 + Long.remainderUnsigned(hash(token), numBins - 1);
  }

  private long hash(Token token) {
    Token text = token.asText();
    return salt.length == 0
        ? Hashes.fingerprint(text)
        : Hashes.sipHash24(salt[0], salt[salt.length - 1], text);
  }

  @Override
  public boolean mayFail() {
    return false;
  }
}
