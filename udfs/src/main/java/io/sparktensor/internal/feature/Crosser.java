package io.sparktensor.internal.feature;

import java.io.Serializable;

/** Keras's {@code HashedCrossing}: from {@link #SEED}, fold in each input, then take the bin. */
public record Crosser(long numBins) implements Serializable {
  /** The hash of no inputs. */
  public static final long SEED = 0xDECAFCAFFEL;

  public Crosser {
    FeatureErrors.checkRange("num_bins", numBins, 1, Long.MAX_VALUE);
  }

  public static long fold(long hash, Token token) {
    return Hashes.concatenate(hash, token.isInteger() ? token.number() : Hashes.fingerprint(token));
  }

  public long bin(long hash) {
    return Long.remainderUnsigned(hash, numBins);
  }
}
