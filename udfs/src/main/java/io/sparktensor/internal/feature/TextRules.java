package io.sparktensor.internal.feature;

import java.io.Serializable;
import java.util.List;
import java.util.stream.LongStream;

/**
 * How text becomes tokens, in the terms of Keras's {@code TextVectorization}.
 *
 * @param ngrams the widths of the runs of words to give, in order
 */
public record TextRules(Standardize standardize, Split split, List<Long> ngrams)
    implements Serializable {
  private static final int MAX_WIDTH = 100;

  /** What is done to the ASCII characters first. */
  public enum Standardize {
    LOWER_AND_STRIP_PUNCTUATION,
    LOWER,
    STRIP_PUNCTUATION,
    NONE;

    boolean lowers() {
      return this == LOWER_AND_STRIP_PUNCTUATION || this == LOWER;
    }

    boolean strips() {
      return this == LOWER_AND_STRIP_PUNCTUATION || this == STRIP_PUNCTUATION;
    }
  }

  /** What a word is. */
  public enum Split {
    WHITESPACE,
    CHARACTER,
    NONE
  }

  public TextRules {
    if (ngrams.isEmpty()) {
      throw FeatureErrors.wrongValue("ngrams", ngrams, "a number, or a list with a number");
    }
    ngrams.forEach(width -> FeatureErrors.checkRange("ngrams", width, 1, MAX_WIDTH));
    if (split == Split.NONE && !ngrams.equals(upTo(1))) {
      throw FeatureErrors.ngramsWithoutSplit();
    }
  }

  /** Returns the widths that {@code ngrams} stands for when it is one number. */
  public static List<Long> upTo(long width) {
    FeatureErrors.checkRange("ngrams", width, 1, MAX_WIDTH);
    return LongStream.rangeClosed(1, width).boxed().toList();
  }
}
