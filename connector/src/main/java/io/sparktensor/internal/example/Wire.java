package io.sparktensor.internal.example;

import io.sparktensor.internal.tfrecord.LittleEndian;

/** Tags of the {@code Example} messages, and the arithmetic of writing them. */
public final class Wire {
  /** Field 1, length-delimited: the features, a map entry, its key, a step, or a list's values. */
  public static final byte FIRST = 0x0a;

  /** Field 2, length-delimited: the feature lists, or a map entry's value. */
  public static final byte SECOND = 0x12;

  /** Three tags and three lengths: of the feature, of its list, and of the list's one run. */
  public static final int SMALL_VALUE_HEADER = 6;

  static final int VARINT = 0;
  static final int FIXED64 = 1;
  static final int DELIMITED = 2;
  static final int START_GROUP = 3;
  static final int END_GROUP = 4;
  static final int FIXED32 = 5;

  /** The continuation bit of each of eight bytes. */
  static final long CONTINUATIONS = 0x8080808080808080L;

  private Wire() {}

  static int tag(int field, int wireType) {
    return field << 3 | wireType;
  }

  public static int varintSize(long value) {
    // Bits divided by 7, rounded up, with no branch for lists of mixed sizes to mispredict.
    return (640 - 9 * Long.numberOfLeadingZeros(value)) >>> 6;
  }

  /** The size of a one-byte tag, a length, and that many bytes. */
  public static long delimitedSize(long length) {
    return 1 + (length < 0x80 ? 1 : varintSize(length)) + length;
  }

  /** Writes a tag and a length, and returns the position after them. */
  public static int putHeader(byte[] out, int at, byte tag, int length) {
    out[at] = tag;
    if (length < 0x80) {
      out[at + 1] = (byte) length;
      return at + 2;
    }
    return putVarint(out, at + 1, length);
  }

  /** Writes exactly the bytes of a varint, and returns the position after them. */
  public static int putVarint(byte[] out, int at, long value) {
    int position = at;
    long rest = value;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      out[position++] = (byte) (rest | 0x80);
    }
    out[position] = (byte) rest;
    return position + 1;
  }

  /**
   * Writes a varint without a branch for each byte, which lists of mixed sizes would mispredict.
   * May overwrite eight bytes from {@code at}, whatever the varint's size.
   */
  public static int putVarintWide(byte[] out, int at, long value) {
    if (value >>> 56 != 0) {
      return putVarint(out, at, value);
    }
    long word = (value & 0x0fffffffL) | (value & 0x00fffffff0000000L) << 4;
    word = (word & 0x00003fff00003fffL) | (word & 0x0fffc0000fffc000L) << 2;
    word = (word & 0x007f007f007f007fL) | (word & 0x3f803f803f803f80L) << 1;
    int lastByte = (63 - Long.numberOfLeadingZeros(word | 1)) >>> 3;
    LittleEndian.putLong(out, at, word | (CONTINUATIONS & ((1L << (lastByte << 3)) - 1)));
    return at + lastByte + 1;
  }

  /** The value of a slice that is exactly one varint of at most eight bytes; otherwise -1. */
  public static long shortVarint(byte[] bytes, int start, int length) {
    if (start > bytes.length - Long.BYTES) {
      return -1;
    }
    long word = LittleEndian.getLong(bytes, start);
    long stops = ~word & CONTINUATIONS;
    boolean exact = Long.numberOfTrailingZeros(stops) == 8 * length - 1;
    return exact ? gather(word & (stops ^ (stops - 1))) : -1;
  }

  /**
   * The {@link #SMALL_VALUE_HEADER} bytes, in the low end of a word, that come before a run of
   * {@code length} bytes when it is a map entry's whole value, and every length takes one byte.
   */
  public static long smallValueHeader(Kind kind, int length) {
    long tags = SECOND | kind.tag() << 16 | (long) FIRST << 32;
    return tags | (length * 0x010001000100L + 0x000002000400L);
  }

  /** Joins the 7-bit groups of a varint that fills the low bytes of {@code word}. */
  static long gather(long word) {
    long value = (word & 0x007f007f007f007fL) | (word & 0x7f007f007f007f00L) >>> 1;
    value = (value & 0x00003fff00003fffL) | (value & 0x3fff00003fff0000L) >>> 2;
    return (value & 0x0fffffffL) | (value & 0x0fffffff00000000L) >>> 4;
  }
}
