package io.sparktensor.internal.tfrecord;

import java.util.zip.Deflater;
import org.jspecify.annotations.Nullable;

/**
 * Chooses how to deflate gzip members, from a sample of every few. Searching for matches is most of
 * the cost of gzip, and gains nothing on floats or on bytes that are already compressed.
 */
final class DeflateChoice implements AutoCloseable {
  private static final int SLICES = 4;
  private static final int SLICE_BYTES = 8 << 10;
  private static final int MEMBERS_PER_SAMPLE = 4;
  private static final int SEARCH_LEVEL = 4;

  /** A faster method wins if its result is at most this much larger. */
  private static final double TOLERANCE = 1.03;

  private final Deflater searching;
  private final @Nullable Integer fixedLevel;
  private final Deflater huffmanOnly = new Deflater(Deflater.BEST_SPEED, true);
  private final Deflater storing = new Deflater(Deflater.NO_COMPRESSION, true);
  private final byte[] sample = new byte[SLICES * SLICE_BYTES];
  private final byte[] discarded = new byte[SLICE_BYTES];
  private Deflater chosen;
  private int membersLeft;

  DeflateChoice(@Nullable Integer fixedLevel) {
    this.fixedLevel = fixedLevel;
    searching = new Deflater(fixedLevel == null ? SEARCH_LEVEL : fixedLevel, true);
    chosen = searching;
    huffmanOnly.setStrategy(Deflater.HUFFMAN_ONLY);
  }

  /** A reset deflater for a member that begins with these bytes. */
  Deflater deflaterFor(byte[] bytes, int length) {
    if (fixedLevel != null || length < sample.length) {
      chosen = searching;
      membersLeft = 0;
    } else if (membersLeft-- == 0) {
      chosen = pick(bytes, length);
      membersLeft = MEMBERS_PER_SAMPLE - 1;
    }
    chosen.reset();
    return chosen;
  }

  private Deflater pick(byte[] bytes, int length) {
    for (int i = 0; i < SLICES; i++) {
      System.arraycopy(bytes, length / SLICES * i, sample, SLICE_BYTES * i, SLICE_BYTES);
    }
    double acceptable = TOLERANCE * sampleSize(searching);
    if (sample.length <= acceptable) {
      return storing;
    }
    return sampleSize(huffmanOnly) <= acceptable ? huffmanOnly : searching;
  }

  private long sampleSize(Deflater deflater) {
    deflater.reset();
    deflater.setInput(sample);
    deflater.finish();
    while (!deflater.finished()) {
      deflater.deflate(discarded);
    }
    return deflater.getBytesWritten();
  }

  @Override
  public void close() {
    searching.end();
    huffmanOnly.end();
    storing.end();
  }
}
