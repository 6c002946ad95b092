package io.sparktensor.internal.feature.spec;

import io.sparktensor.internal.feature.Bucketizer;
import io.sparktensor.internal.feature.Crosser;
import io.sparktensor.internal.feature.FeatureErrors;
import io.sparktensor.internal.feature.Hasher;
import io.sparktensor.internal.feature.Normalizer;
import io.sparktensor.internal.feature.TextRules;
import io.sparktensor.internal.feature.Token;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a feature does with its inputs. Fitting turns a {@link LearnMoments} into a {@link
 * Normalize}, and a {@link LearnQuantiles} into a {@link Bucketize}.
 */
public sealed interface Op {
  /** Returns whether the input is numbers, and not tokens. */
  default boolean takesNumbers() {
    return this instanceof LearnMoments
        || this instanceof Normalize
        || this instanceof LearnQuantiles
        || this instanceof Bucketize;
  }

  /** An op that has a vocabulary. */
  sealed interface WithVocabulary extends Op {
    VocabularyRule rule();
  }

  /** What a lookup gives. */
  enum OutputMode {
    INT,
    MULTI_HOT,
    COUNT
  }

  /** Finds each token in a vocabulary. */
  record Lookup(VocabularyRule rule, OutputMode mode) implements WithVocabulary {}

  /** Finds each token of a text in a vocabulary. */
  record Text(VocabularyRule rule, TextRules rules, @Nullable Long length)
      implements WithVocabulary {
    public Text {
      if (length != null) {
        FeatureErrors.checkRange("output_sequence_length", length, 1, Integer.MAX_VALUE);
      }
    }
  }

  /** Normalizes, by a mean and a variance still to be learned. */
  record LearnMoments() implements Op {}

  /** Normalizes. */
  record Normalize(Normalizer normalizer) implements Op {}

  /** Bucketizes, by boundaries still to be learned. */
  record LearnQuantiles(long numBins) implements Op {
    private static final int MAX_BINS = 1_000_000;

    public LearnQuantiles {
      FeatureErrors.checkRange("num_bins", numBins, 1, MAX_BINS);
    }
  }

  /** Bucketizes. */
  record Bucketize(Bucketizer bucketizer) implements Op {}

  /** Hashes each token. */
  record Hash(long numBins, @Nullable Object mask, List<Long> salt) implements Op {
    public Hash {
      Hasher.check(numBins, salt);
    }

    public Hasher hasher(Token.Kind kind) {
      return Hasher.of(kind, numBins, mask, salt);
    }
  }

  /** Hashes each combination of several inputs. */
  record Cross(Crosser crosser) implements Op {}
}
