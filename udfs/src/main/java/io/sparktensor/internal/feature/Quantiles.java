package io.sparktensor.internal.feature;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A summary of float32 values that gives their quantiles within 0.1% in rank, in any order and
 * however it was merged. Spark's own summary boxes every value.
 *
 * <p>It works as a binary counter. Level {@code h} is empty, or a sorted run in which each value
 * stands for {@code 2^h}. Two runs of one level carry into the next, by keeping every other value.
 * That moves any rank by at most {@code 2^h}, up for the even values and down for the odd, and the
 * choice keeps the two directions level. So each level costs {@code n / (4 * RUN)} in rank, and
 * 0.1% is enough for 10^13 values. Fewer than {@code 2 * RUN} values are kept exactly.
 */
public final class Quantiles implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int RUN = 8192;
  private static final float[] EMPTY = {};

  private final float[][] levels = new float[Long.SIZE][0];
  private float[] recent = EMPTY;
  private int recentCount;

  /** How much further ranks may have moved up than down. */
  private long drift;

  /** Takes a value, unless it is NaN. */
  public void add(float value) {
    if (Float.isNaN(value)) {
      return;
    }
    if (recentCount == recent.length) {
      recent = Arrays.copyOf(recent, Math.min(RUN, 2 * recentCount + 16));
    }
    // Adding zero turns -0.0 into 0.0.
    recent[recentCount++] = Float32.flush(value) + 0f;
    if (recentCount == RUN) {
      Arrays.sort(recent);
      carry(recent.clone(), 0);
      recentCount = 0;
    }
  }

  public void merge(Quantiles other) {
    drift += other.drift;
    for (int level = 0; level < levels.length; level++) {
      if (other.levels[level].length > 0) {
        carry(other.levels[level], level);
      }
    }
    for (int i = 0; i < other.recentCount; i++) {
      add(other.recent[i]);
    }
  }

  private void carry(float[] run, int level) {
    if (levels[level].length == 0) {
      levels[level] = run;
      return;
    }
    int parity = drift > 0 ? 1 : 0;
    drift += (1 - 2L * parity) << level;
    float[] half = everyOther(levels[level], run, parity);
    levels[level] = EMPTY;
    carry(half, level + 1);
  }

  private static float[] everyOther(float[] first, float[] second, int parity) {
    float[] half = new float[RUN];
    for (int i = 0, j = 0; i + j < 2 * RUN; ) {
      int rank = i + j;
      float value = j == RUN || (i < RUN && first[i] <= second[j]) ? first[i++] : second[j++];
      if (rank % 2 == parity) {
        half[rank / 2] = value;
      }
    }
    return half;
  }

  public long count() {
    long count = recentCount;
    for (int level = 0; level < levels.length; level++) {
      count += (long) levels[level].length << level;
    }
    return count;
  }

  /**
   * Returns the values that start each bin but the first, of bins of equal size, without repeats.
   */
  public List<Double> boundaries(int numBins) {
    // Each entry is a value's bits, made to sort as an int, above its level.
    long[] entries = new long[recentCount + Arrays.stream(levels).mapToInt(l -> l.length).sum()];
    int size = 0;
    for (int i = 0; i < recentCount; i++) {
      entries[size++] = entry(recent[i], 0);
    }
    for (int level = 0; level < levels.length; level++) {
      for (float value : levels[level]) {
        entries[size++] = entry(value, level);
      }
    }
    Arrays.sort(entries);

    List<Double> boundaries = new ArrayList<>();
    double count = (double) count();
    long seen = 0;
    int bin = 1;
    for (long entry : entries) {
      seen += 1L << (int) entry;
      for (; bin < numBins && (double) seen > count * bin / numBins; bin++) {
        double value = Float.intBitsToFloat(sortable((int) (entry >> 32)));
        if (boundaries.isEmpty() || boundaries.get(boundaries.size() - 1) < value) {
          boundaries.add(value);
        }
      }
    }
    return boundaries;
  }

  private static long entry(float value, int level) {
    return ((long) sortable(Float.floatToRawIntBits(value)) << 32) | level;
  }

  /** Reverses the order of the negative floats. It is its own inverse. */
  private static int sortable(int bits) {
    return bits < 0 ? bits ^ Integer.MAX_VALUE : bits;
  }
}
