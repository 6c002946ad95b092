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

  private int[] words = new int[0];

  protected abstract long get(int index);

  /** All the values, if they lie in memory as integers of four bytes. */
  protected abstract @Nullable IntBuffer asInts();

  /** Copies the low halves of values, and returns all the values' bits, ORed. */
  private long load(int first, int count, int[] into) {
    IntBuffer ints = asInts();
    if (ints != null) {
      ints.get(first, into, 0, count);
      int bits = 0;
      for (int i = 0; i < count; i++) {
        bits |= into[i];
      }
      return bits;
    }
    long bits = 0;
    for (int i = 0; i < count; i++) {
      long value = get(first + i);
      into[i] = (int) value;
      bits |= value;
    }
    return bits;
  }

  /** The bytes that values {@code [from, to)} take. */
  public final long size(int from, int to) {
    long size = 0;
    for (int first = from, count; first < to; first += count) {
      count = Math.min(CHUNK, to - first);
      if (loadSmall(first, count)) {
        size += sizeOf(words, count);
      } else {
        for (int i = first; i < first + count; i++) {
          size += Varints.size(get(i));
        }
      }
    }
    return size;
  }

  private static int sizeOf(int[] words, int count) {
    int size = count;
    for (int i = 0; i < count; i++) {
      int word = words[i];
      size += ((0x7f - word) >>> 31) + ((0x3fff - word) >>> 31) + ((0x1fffff - word) >>> 31);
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
      if (loadSmall(first, count)) {
        encode(words, count);
        at = putWords(first, count, out, at);
      } else {
        for (int i = first; i < first + count; i++) {
          at = Varints.putWide(out, at, get(i));
        }
      }
    }
    return at;
  }

  /** Loads the words, if the chunk is long enough and no varint of it passes four bytes. */
  private boolean loadSmall(int first, int count) {
    if (count < SHORT_RUN) {
      return false;
    } else if (words.length < count) {
      words = new int[count];
    }
    return load(first, count, words) >>> 28 == 0;
  }

  /** Turns each word into its varint, without a branch. */
  private static void encode(int[] words, int count) {
    for (int i = 0; i < count; i++) {
      int groups = words[i] + (words[i] & 0x0fffc000) * 3;
      groups += groups & 0x3f803f80;
      int later = groups >>> 8 | groups >>> 16 | groups >>> 24;
      words[i] = groups | ((later + 0x7f7f7f) & CONTINUATIONS);
    }
  }

  private int putWords(int first, int count, byte[] out, int start) {
    int[] encoded = words;
    int at = start;
    int i = 0;
    for (; i < count && at <= out.length - Integer.BYTES; i++) {
      LittleEndian.putInt(out, at, encoded[i]);
      at += 1 + Integer.bitCount(encoded[i] & CONTINUATIONS);
    }
    for (; i < count; i++) {
      at = Varints.put(out, at, get(first + i));
    }
    return at;
  }
}
