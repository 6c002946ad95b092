package io.sparktensor.internal.protobuf;

import java.util.function.Function;

/**
 * Reads the fields of a message in an array, and can be used again. Nothing that it returns lies
 * outside the message. Either step through whole fields with {@link #next}, or take tags and values
 * one by one.
 */
public final class WireReader {
  public static final int VARINT = 0;
  public static final int FIXED64 = 1;
  public static final int DELIMITED = 2;
  public static final int FIXED32 = 5;

  /** How many bytes {@link #smallVarints} looks at together. */
  public static final int BLOCK = Long.SIZE;

  private static final int START_GROUP = 3;
  private static final int END_GROUP = 4;
  private static final int MAX_GROUP_DEPTH = 100;
  private static final int MAX_TAG_BYTES = 5;

  private final Function<String, RuntimeException> malformed;
  private byte[] bytes = Slice.EMPTY.bytes();
  private int at;
  private int end;
  private int fieldTag;
  private int valueStart;
  private long number;

  /** Takes what makes an error of a problem, in the words of the message that is expected. */
  public WireReader(Function<String, RuntimeException> malformed) {
    this.malformed = malformed;
  }

  public WireReader over(byte[] newBytes, int newStart, int newEnd) {
    bytes = newBytes;
    at = newStart;
    end = newEnd;
    return this;
  }

  public boolean hasMore() {
    return at < end;
  }

  public int position() {
    return at;
  }

  public int remaining() {
    return end - at;
  }

  /** Moves over the next field, of any wire type, and returns false if there is none. */
  public boolean next() {
    if (!hasMore()) {
      return false;
    }
    int tagStart = at;
    fieldTag = (int) varint(); // Like TensorFlow, this drops the spare bits of a fifth byte.
    valueStart = at;
    if (at - tagStart > MAX_TAG_BYTES || field() == 0) {
      throw malformed.apply("a field has an impossible number");
    } else if (wireType() == VARINT) {
      number = varint();
    } else if (wireType() == DELIMITED) {
      valueStart = delimited();
    } else {
      skip(fieldTag);
    }
    return true;
  }

  /** Checks that the rest, whose meaning is of no interest, is well formed. */
  public void skipAll() {
    while (hasMore()) {
      next();
    }
  }

  public int field() {
    return fieldTag >>> 3;
  }

  public int wireType() {
    return fieldTag & 7;
  }

  /** A known field with another wire type counts as unknown, so the two are tested together. */
  public boolean is(int field, int wireType) {
    return fieldTag == WireWriter.tag(field, wireType);
  }

  /** The value of the current field, which is a varint. */
  public long number() {
    return number;
  }

  /** The bytes of the current field's value, without its length. */
  public Slice value() {
    return new Slice(bytes, valueStart, at);
  }

  public int tag() {
    long tag = varint();
    if (tag < 8 || tag > 0xffffffffL) {
      throw malformed.apply("a field has an impossible number");
    }
    return (int) tag;
  }

  /** Passes a length and that many bytes, and returns where they start; they end at position. */
  public int delimited() {
    return advance(varint());
  }

  /** Reads bytes that have no tag. */
  public Slice slice(long length) {
    return new Slice(bytes, advance(length), at);
  }

  private int advance(long count) {
    if (count < 0 || count > end - at) {
      throw malformed.apply("a field is longer than what holds it");
    }
    int start = at;
    at += (int) count;
    return start;
  }

  public long varint() {
    return at < end && bytes[at] >= 0 ? bytes[at++] : longVarint();
  }

  private long longVarint() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE && at < end; shift += 7) {
      byte next = bytes[at++];
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw malformed.apply("a number is cut short or too long");
  }

  /**
   * Reads varints that lie end to end, for as long as they are many and below 2^28, and returns how
   * many. What it leaves is for {@link #varints}.
   *
   * @param values with room for at least {@link #BLOCK}
   */
  public int smallVarints(int[] values) {
    byte[] in = bytes;
    int count = 0;
    while (end - at >= BLOCK / 8 && at < in.length - BLOCK - 4 && count <= values.length - BLOCK) {
      long inRange = -1L >>> Math.max(0, BLOCK - (end - at));
      long ends = Varints.endsInBlock(in, at) & inRange;
      long inner = ~ends & inRange;
      if ((inner & inner >>> 1 & inner >>> 2 & inner >>> 3) != 0) {
        break;
      }
      int start = at;
      for (int last = count + Long.bitCount(ends); count < last; count++, ends &= ends - 1) {
        values[count] = LittleEndian.getInt(in, start);
        start = at + Long.numberOfTrailingZeros(ends) + 1;
      }
      at = start;
    }
    Varints.gatherEach(values, count);
    return count;
  }

  /**
   * Reads varints that lie end to end into {@code values} from index {@code from}, until either
   * ends, and returns the next index.
   */
  public int varints(long[] values, int from) {
    int count = pairs(values, from);
    while (at < end && count < values.length) {
      long word = at <= bytes.length - Long.BYTES ? LittleEndian.getLong(bytes, at) : -1;
      long stops = Varints.stops(word);
      if (stops != 0 && Varints.sizeUpTo(stops) <= end - at) {
        at += Varints.sizeUpTo(stops);
        values[count] = Varints.gather(word, stops);
      } else {
        values[count] = longVarint();
      }
      count = pairs(values, count + 1);
    }
    return count;
  }

  /** Takes two values from each word, for as long as words hold two. */
  private int pairs(long[] values, int from) {
    byte[] in = bytes;
    int count = from;
    int position = at;
    while (position <= end - Long.BYTES && count < values.length - 1) {
      long word = LittleEndian.getLong(in, position);
      long stops = Varints.stops(word);
      long laterStops = stops & (stops - 1);
      if (laterStops == 0) {
        break;
      }
      long both = Varints.gather(word, laterStops);
      int firstBits = 7 * Varints.sizeUpTo(stops);
      values[count++] = both & ((1L << firstBits) - 1);
      values[count++] = both >>> firstBits;
      position += Varints.sizeUpTo(laterStops);
    }
    at = position;
    return count;
  }

  /** Passes the value of a field that is not wanted. */
  public void skip(int tag) {
    skip(tag, 0);
  }

  private void skip(int tag, int depth) {
    switch (tag & 7) {
      case VARINT -> varint();
      case FIXED64 -> advance(Long.BYTES);
      case DELIMITED -> delimited();
      case FIXED32 -> advance(Integer.BYTES);
      case START_GROUP -> skipGroup(tag - START_GROUP + END_GROUP, depth + 1);
      default -> throw malformed.apply("a field has an impossible type");
    }
  }

  private void skipGroup(int endTag, int depth) {
    if (depth > MAX_GROUP_DEPTH) {
      throw malformed.apply("groups nest too deeply");
    }
    for (int tag = tag(); tag != endTag; tag = tag()) {
      skip(tag, depth);
    }
  }
}
