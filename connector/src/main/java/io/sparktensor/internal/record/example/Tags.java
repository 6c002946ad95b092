package io.sparktensor.internal.record.example;

import io.sparktensor.internal.layout.ListKind;
import io.sparktensor.internal.leaf.MalformedRecordException;
import io.sparktensor.internal.protobuf.WireReader;

/** Tags of the {@code Example} messages. */
public final class Tags {
  /** Field 1, length-delimited: the features, a map entry, its key, a step, or a list's values. */
  public static final byte FIRST = 0x0a;

  /** Field 2, length-delimited: the feature lists, or a map entry's value. */
  public static final byte SECOND = 0x12;

  /** Three tags and three lengths: of the feature, of its list, and of the list's one run. */
  public static final int SMALL_VALUE_HEADER = 6;

  private Tags() {}

  static WireReader newReader() {
    return new WireReader(Tags::notAnExample);
  }

  /**
   * The {@link #SMALL_VALUE_HEADER} bytes, in the low end of a word, that come before a run of
   * {@code length} bytes when it is a map entry's whole value, and every length takes one byte.
   */
  public static long smallValueHeader(ListKind kind, int length) {
    long tags = SECOND | kind.tag() << 16 | (long) FIRST << 32;
    return tags | (length * 0x010001000100L + 0x000002000400L);
  }

  static MalformedRecordException notAnExample(String problem) {
    return new MalformedRecordException(
        "It is not an Example or a SequenceExample: "
            + problem
            + ". Set recordType=ByteArray to read the records as they are.");
  }
}
