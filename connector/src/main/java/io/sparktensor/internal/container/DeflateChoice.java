package io.sparktensor.internal.container;

import java.util.zip.Deflater;
import org.jspecify.annotations.Nullable;

/**
 * Chooses how to deflate blocks, from a sample of every few. Searching for matches is most of the
 * cost of gzip, and gains nothing on floats or on bytes that are already compressed.
 */
final class DeflateChoice implements AutoCloseable {
  private static final int MIN_SLICES = 2;
  private static final int MAX_SLICES = 4;
  private static final int SLICE_BYTES = 8 << 10;
  private static final int BLOCKS_PER_SAMPLE = 4;
  private static final int SEARCH_LEVEL = 4;

  /** A faster method wins if its result is at most this much larger. */
  private static final double TOLERANCE = 1.03;

  private final Deflater searching;
  private final @Nullable Integer fixedLevel;
  private final Deflater huffmanOnly = new Deflater(Deflater.BEST_SPEED, true);
  private final Deflater storing = new Deflater(Deflater.NO_COMPRESSION, true);
  private final byte[] sample = new byte[MAX_SLICES * SLICE_BYTES];
  private final byte[] discarded = new byte[SLICE_BYTES];
  private Deflater chosen;
  private int blocksLeft;

  DeflateChoice(@Nullable Integer fixedLevel) {
    this.fixedLevel = fixedLevel;
    searching = new Deflater(fixedLevel == null ? SEARCH_LEVEL : fixedLevel, true);
    chosen = searching;
    huffmanOnly.setStrategy(Deflater.HUFFMAN_ONLY);
  }

  /** A reset deflater for a block that begins with these bytes. */
  Deflater deflaterFor(byte[] bytes, int length) {
    if (fixedLevel != null || length < MIN_SLICES * SLICE_BYTES) {
      chosen = searching;
      blocksLeft = 0;
    } else if (blocksLeft-- == 0) {
      chosen = pick(bytes, length);
      blocksLeft = BLOCKS_PER_SAMPLE - 1;
    }
    chosen.reset();
    return chosen;
  }

  private Deflater pick(byte[] bytes, int length) {
    int slices = Math.min(MAX_SLICES, length / SLICE_BYTES);
    for (int i = 0; i < slices; i++) {
      System.arraycopy(bytes, length / slices * i, sample, SLICE_BYTES * i, SLICE_BYTES);
    }
    int sampled = slices * SLICE_BYTES;
    double acceptable = TOLERANCE * deflatedSize(searching, sampled);
    if (sampled <= acceptable) {
      return storing;
    }
    return deflatedSize(huffmanOnly, sampled) <= acceptable ? huffmanOnly : searching;
  }

  private long deflatedSize(Deflater deflater, int sampled) {
    deflater.reset();
    deflater.setInput(sample, 0, sampled);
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
