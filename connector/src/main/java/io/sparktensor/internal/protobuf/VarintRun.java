package io.sparktensor.internal.protobuf;

import java.nio.IntBuffer;
import org.jspecify.annotations.Nullable;

/** Writes integers as varints, end to end. Every list of token ids goes through these loops. */
public abstract class VarintRun {
  /** How many values are worked on at a time. */
  protected static final int CHUNK = 512;

  /** Below this many values, three loops cost more than one. */
  private static final int SHORT_RUN = 16;

  /** The continuation bits of a varint of four bytes. */
  private static final int CONTINUATIONS = 0x808080;

  /** More bytes than a chunk of small values takes. */
  private static final int TOO_LARGE = 8 * CHUNK;

  /** Room for a chunk, and for a block beyond it. Most runs are too short to pay for their own. */
  protected static final ThreadLocal<int[]> WORDS =
      ThreadLocal.withInitial(() -> new int[CHUNK + WireReader.BLOCK]);

  protected abstract long get(int index);

  /** All the values, if they lie in memory as integers of four bytes. */
  protected abstract @Nullable IntBuffer asInts();

  /** The bytes that values {@code [from, to)} take. */
  public final long size(int from, int to) {
    long size = 0;
    for (int first = from, count; first < to; first += count) {
      count = Math.min(CHUNK, to - first);
      int[] words = load(first, count);
      int small = words != null ? sizeOf(words, count) : TOO_LARGE;
      if (small < TOO_LARGE) {
        size += small;
      } else {
        for (int i = first; i < first + count; i++) {
          size += Varints.size(get(i));
        }
      }
    }
    return size;
  }

  /** The size of words as varints, or at least {@link #TOO_LARGE} if any passes four bytes. */
  private static int sizeOf(int[] words, int count) {
    int size = count;
    for (int i = 0; i < count; i++) {
      int word = words[i];
      int more = ((0x7f - word) >>> 31) + ((0x3fff - word) >>> 31) + ((0x1fffff - word) >>> 31);
      size += more + (word >>> 28) * TOO_LARGE;
    }
    return size;
  }

  /**
   * Writes values {@code [from, to)}, and returns the position after them. May overwrite up to
   * eight bytes from there.
   */
  public final int put(int from, int to, byte[] out, int start) {
    int at = start;
    for (int first = from, count; first < to; first += count) {
      count = Math.min(CHUNK, to - first);
      int[] words = load(first, count);
      if (words != null && encode(words, count)) {
        at = putWords(words, first, count, out, at);
      } else {
        for (int i = first; i < first + count; i++) {
          at = Varints.putWide(out, at, get(i));
        }
      }
    }
    return at;
  }

  /** Loads a chunk as words. Returns null if it is short, or is seen to have a large value. */
  private int @Nullable [] load(int first, int count) {
    if (count < SHORT_RUN) {
      return null;
    }
    int[] words = WORDS.get();
    IntBuffer ints = asInts();
    if (ints != null) {
      ints.get(first, words, 0, count);
      return words;
    }
    long bits = 0;
    for (int i = 0; i < count; i++) {
      long value = get(first + i);
      words[i] = (int) value;
      bits |= value;
    }
    return bits >>> 28 == 0 ? words : null;
  }

  /** Turns each word into its varint, and returns false if any passes four bytes. */
  private static boolean encode(int[] words, int count) {
    int bits = 0;
    for (int i = 0; i < count; i++) {
      int word = words[i];
      int groups = word + (word & 0x0fffc000) * 3;
      groups += groups & 0x3f803f80;
      int later = groups >>> 8 | groups >>> 16 | groups >>> 24;
      words[i] = groups | ((later + 0x7f7f7f) & CONTINUATIONS);
      bits |= word;
    }
    return bits >>> 28 == 0;
  }

  private static int putWord(int encoded, byte[] out, int at) {
    LittleEndian.putInt(out, at, encoded);
    // The low bit counts the first byte, so the next store waits for one addition and not two.
    return at + Integer.bitCount((encoded & CONTINUATIONS) | 1);
  }

  private int putWords(int[] encoded, int first, int count, byte[] out, int start) {
    int at = start;
    int i = 0;
    // Loaded before any is stored, since a load may wait to know where earlier stores go.
    for (; i <= count - 8 && at <= out.length - 8 * Integer.BYTES; i += 8) {
      int a = encoded[i];
      int b = encoded[i + 1];
      int c = encoded[i + 2];
      int d = encoded[i + 3];
      int e = encoded[i + 4];
      int f = encoded[i + 5];
      int g = encoded[i + 6];
      int h = encoded[i + 7];
      at = putWord(d, out, putWord(c, out, putWord(b, out, putWord(a, out, at))));
      at = putWord(h, out, putWord(g, out, putWord(f, out, putWord(e, out, at))));
    }
    for (; i < count; i++) {
      boolean hasRoom = at <= out.length - Integer.BYTES;
      at = hasRoom ? putWord(encoded[i], out, at) : Varints.put(out, at, get(first + i));
    }
    return at;
  }
}
