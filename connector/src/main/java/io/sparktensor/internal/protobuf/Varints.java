package io.sparktensor.internal.protobuf;

/**
 * Protobuf's varints, a word at a time. A branch for each byte is mispredicted wherever sizes are
 * mixed, as they are in a list of token ids.
 */
public final class Varints {
  public static final int MAX_BYTES = 10;

  /** The continuation bit of each of eight bytes. */
  private static final long CONTINUATIONS = 0x8080808080808080L;

  private Varints() {}

  public static int size(long value) {
    // Seven bits a byte: 9/64 is close enough to 1/7 for every length up to 64.
    return (640 - 9 * Long.numberOfLeadingZeros(value)) >>> 6;
  }

  /** Writes exactly the bytes of a varint, and returns the position after them. */
  public static int put(byte[] out, int at, long value) {
    int position = at;
    long rest = value;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      out[position++] = (byte) (rest | 0x80);
    }
    out[position] = (byte) rest;
    return position + 1;
  }

  /** Like {@link #put}, but may overwrite eight bytes from {@code at}, whatever the size. */
  public static int putWide(byte[] out, int at, long value) {
    if (value >>> 56 != 0 || at > out.length - Long.BYTES) {
      return put(out, at, value);
    }
    // Adding 2^n - 1 times some bits moves them up by n.
    long word = value + (value & 0x00fffffff0000000L) * 15;
    word += (word & 0x0fffc0000fffc000L) * 3;
    word += word & 0x3f803f803f803f80L;
    int unused = Long.numberOfLeadingZeros(word | 1) & 56;
    LittleEndian.putLong(out, at, word | CONTINUATIONS >>> 8 >>> unused);
    return at + Long.BYTES - (unused >>> 3);
  }

  /** How many varints end in {@code [start, end)}. */
  public static int count(byte[] bytes, int start, int end) {
    int count = 0;
    int at = start;
    for (; end - at >= Long.BYTES; at += Long.BYTES) {
      count += Long.bitCount(stops(LittleEndian.getLong(bytes, at)));
    }
    for (; at < end; at++) {
      count += ~bytes[at] >>> 31;
    }
    return count;
  }

  /** The value of a slice that is exactly one varint of at most eight bytes; otherwise -1. */
  public static long getShort(byte[] bytes, int start, int length) {
    if (start > bytes.length - Long.BYTES) {
      return -1;
    }
    long word = LittleEndian.getLong(bytes, start);
    long stops = stops(word);
    return Long.numberOfTrailingZeros(stops) == 8 * length - 1 ? gather(word, stops) : -1;
  }

  /** The top bit of each byte of a word that ends a varint. */
  static long stops(long word) {
    return ~word & CONTINUATIONS;
  }

  /** A bit for each of 64 bytes that ends a varint. */
  static long endsInBlock(byte[] bytes, int start) {
    long ends = 0;
    for (int i = 0; i < Long.SIZE; i += Long.BYTES) {
      // The product has the eight top bits side by side, in its top byte.
      ends |= ((stops(LittleEndian.getLong(bytes, start + i)) * 0x0002040810204081L) >>> 56) << i;
    }
    return ends;
  }

  /** Turns words, each of which starts with a whole varint, into their values. */
  static void gatherEach(int[] words, int count) {
    for (int i = 0; i < count; i++) {
      int stops = (words[i] & 0x80808080) ^ 0x80808080;
      int kept = words[i] & (stops ^ (stops - 1));
      int pairs = (kept & 0x007f007f) | (kept & 0x7f007f00) >>> 1;
      words[i] = (pairs & 0x3fff) | (pairs & 0x3fff0000) >>> 2;
    }
  }

  /** How many bytes of a word come up to and with the lowest of these stops. */
  static int sizeUpTo(long stops) {
    return (Long.numberOfTrailingZeros(stops) + 1) >>> 3;
  }

  /** Joins the 7-bit groups of a word, up to the lowest of these stops. */
  static long gather(long word, long stops) {
    long kept = word & (stops ^ (stops - 1));
    long value = (kept & 0x007f007f007f007fL) | (kept & 0x7f007f007f007f00L) >>> 1;
    value = (value & 0x00003fff00003fffL) | (value & 0x3fff00003fff0000L) >>> 2;
    return (value & 0x0fffffffL) | (value & 0x0fffffff00000000L) >>> 4;
  }
}
