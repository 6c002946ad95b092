package io.sparktensor.internal.feature;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What comes before the tokens of a vocabulary: the mask, then the slots for unknown tokens. */
public final class SpecialTokens implements Serializable {
  /** The most slots for unknown tokens. Each is an entry of the vocabulary. */
  public static final int MAX_OOV_INDICES = 1 << 24;

  private static final long serialVersionUID = 1L;

  private final Token.Kind kind;
  private final @Nullable Token mask;
  private final Token oov;
  private final int firstOov;
  private final int oovCount;

  /**
   * Describes the start of a vocabulary.
   *
   * @param maskHasIndex false for multi-hot and count outputs, which leave the mask out
   */
  public SpecialTokens(
      Token.Kind kind, @Nullable Object mask, boolean maskHasIndex, long oovCount) {
    FeatureErrors.checkRange("num_oov_indices", oovCount, 0, MAX_OOV_INDICES);
    if (mask != null) {
      kind.check("mask_token", mask);
    }
    this.kind = kind;
    this.mask = mask == null ? null : Token.of(mask);
    this.oov = kind == Token.Kind.STRING ? Token.of("[UNK]") : Token.of(-1L);
    this.firstOov = mask != null && maskHasIndex ? 1 : 0;
    this.oovCount = (int) oovCount;
  }

  public Token.Kind kind() {
    return kind;
  }

  /** Returns how many there are, which is the index of the first ordinary token. */
  public int size() {
    return firstOov + oovCount;
  }

  /** Returns whether fitting leaves a token out of the vocabulary. */
  public boolean reserves(Token token) {
    return isMask(token) || token.sameAs(oov);
  }

  /** Returns a list of the special tokens, with room for so many others. */
  public TokenCounts startList(int others, long theirBytes) {
    long bytes = (long) oovCount * oov.length() + (mask == null ? 0 : mask.length());
    TokenCounts list = new TokenCounts(size() + others, bytes + theirBytes);
    asList().forEach(token -> list.add(token, TokenCounts.UNCOUNTED));
    return list;
  }

  /** Returns the whole vocabulary for given Strings or Longs, which may start with the special. */
  public TokenCounts complete(List<?> given) {
    if (given.isEmpty()) {
      throw FeatureErrors.emptyVocabulary();
    }
    given.forEach(constant -> kind.check("vocabulary", constant));
    List<Object> special = asList().stream().map(Token::toConstant).toList();
    boolean holdsThem = given.size() >= size() && given.subList(0, size()).equals(special);

    TokenCounts list = startList(given.size(), 0);
    TokenCounter seen = new TokenCounter();
    for (Object constant : given.subList(holdsThem ? size() : 0, given.size())) {
      Token token = Token.of(constant);
      if (isMask(token)) {
        throw FeatureErrors.maskInVocabulary(constant);
      } else if (!seen.add(token)) {
        throw FeatureErrors.repeatedToken(constant);
      }
      list.add(token, TokenCounts.UNCOUNTED);
    }
    return list;
  }

  private List<Token> asList() {
    List<Token> tokens = new ArrayList<>(Collections.nCopies(firstOov, mask));
    tokens.addAll(Collections.nCopies(oovCount, oov));
    return tokens;
  }

  boolean isMask(Token token) {
    return mask != null && token.sameAs(mask);
  }

  long maskIndex() {
    return firstOov == 1 ? 0 : Indexer.NONE;
  }

  boolean takesUnknown() {
    return oovCount > 0;
  }

  long oovIndex(Token token) {
    if (!takesUnknown()) {
      throw FeatureErrors.unknownToken(token.toConstant());
    } else if (oovCount == 1) {
      return firstOov;
    }
    return firstOov
        + (token.isInteger()
            ? Math.floorMod(token.number(), (long) oovCount)
            : Long.remainderUnsigned(Hashes.fingerprint(token), oovCount));
  }
}
