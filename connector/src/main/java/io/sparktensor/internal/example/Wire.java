package io.sparktensor.internal.example;

import io.sparktensor.internal.bytes.Varints;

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

  private Wire() {}

  static int tag(int field, int wireType) {
    return field << 3 | wireType;
  }

  /** The size of a one-byte tag, a length, and that many bytes. */
  public static long delimitedSize(long length) {
    return 1 + (length < 0x80 ? 1 : Varints.size(length)) + length;
  }

  /** Writes a tag and a length, and returns the position after them. */
  public static int putHeader(byte[] out, int at, byte tag, int length) {
    out[at] = tag;
    if (length < 0x80) {
      out[at + 1] = (byte) length;
      return at + 2;
    }
    return Varints.put(out, at + 1, length);
  }

  /**
   * The {@link #SMALL_VALUE_HEADER} bytes, in the low end of a word, that come before a run of
   * {@code length} bytes when it is a map entry's whole value, and every length takes one byte.
   */
  public static long smallValueHeader(Kind kind, int length) {
    long tags = SECOND | kind.tag() << 16 | (long) FIRST << 32;
    return tags | (length * 0x010001000100L + 0x000002000400L);
  }
}
