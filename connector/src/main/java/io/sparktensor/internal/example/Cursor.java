package io.sparktensor.internal.example;

/** Reads protobuf fields from a slice. Nothing it returns lies outside the slice. */
final class Cursor {
  private static final int MAX_GROUP_DEPTH = 100;

  private byte[] bytes = new byte[0];
  private int at;
  private int end;

  Cursor over(byte[] newBytes, int newStart, int newEnd) {
    if (bytes != newBytes) { // A reference store costs a GC barrier, and is rarely needed.
      bytes = newBytes;
    }
    at = newStart;
    end = newEnd;
    return this;
  }

  boolean hasMore() {
    return at < end;
  }

  int position() {
    return at;
  }

  int tag() {
    long tag = varint();
    if (tag < 8 || tag > 0xffffffffL) {
      throw MalformedRecordException.notAnExample("a field has an impossible number");
    }
    return (int) tag;
  }

  /** Passes a length and that many bytes, and returns where they start; they end at position. */
  int delimited() {
    return advance(varint());
  }

  /** Passes {@code count} bytes, and returns where they start. */
  int advance(long count) {
    if (count < 0 || count > end - at) {
      throw MalformedRecordException.notAnExample("a field is longer than what holds it");
    }
    int start = at;
    at += (int) count;
    return start;
  }

  long varint() {
    if (at < end && bytes[at] >= 0) {
      return bytes[at++];
    }
    return longVarint();
  }

  private long longVarint() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE && at < end; shift += 7) {
      byte next = bytes[at++];
      value |= (long) (next & 0x7f) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw MalformedRecordException.notAnExample("a number does not end");
  }

  /** Passes the value of a field that is not wanted. */
  void skip(int tag) {
    skip(tag, 0);
  }

  private void skip(int tag, int depth) {
    switch (tag & 7) {
      case Wire.VARINT -> varint();
      case Wire.FIXED64 -> advance(Long.BYTES);
      case Wire.DELIMITED -> delimited();
      case Wire.FIXED32 -> advance(Integer.BYTES);
      case Wire.START_GROUP -> skipGroup(tag - Wire.START_GROUP + Wire.END_GROUP, depth + 1);
      default -> throw MalformedRecordException.notAnExample("a field has an impossible type");
    }
  }

  private void skipGroup(int endTag, int depth) {
    if (depth > MAX_GROUP_DEPTH) {
      throw MalformedRecordException.notAnExample("groups nest too deeply");
    }
    for (int tag = tag(); tag != endTag; tag = tag()) {
      skip(tag, depth);
    }
  }
}
