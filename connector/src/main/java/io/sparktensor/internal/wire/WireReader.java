package io.sparktensor.internal.wire;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import io.sparktensor.internal.bytes.Varints;
import java.io.IOException;

/** Steps through the fields of one message. Whatever is malformed throws a TensorException. */
final class WireReader {
  static final int VARINT = WireFormat.WIRETYPE_VARINT;
  static final int FIXED32 = WireFormat.WIRETYPE_FIXED32;
  static final int FIXED64 = WireFormat.WIRETYPE_FIXED64;
  static final int DELIMITED = WireFormat.WIRETYPE_LENGTH_DELIMITED;

  private static final int MAX_TAG_BYTES = 5;

  private final Slice message;
  private final CodedInputStream in;
  private int tag;
  private int valueStart;
  private long number;

  WireReader(Slice message) {
    this.message = message;
    this.in = CodedInputStream.newInstance(message.bytes, message.start, message.length());
  }

  /** Checks that a message, whose meaning is of no interest, is well formed. */
  static void check(Slice message) {
    WireReader fields = new WireReader(message);
    boolean more = true;
    while (more) {
      more = fields.next();
    }
  }

  /** Moves over the next field, of any wire type, and returns false if there is none. */
  boolean next() {
    try {
      int tagStart = position();
      tag = in.readTag();
      valueStart = position();
      if (valueStart - tagStart > MAX_TAG_BYTES) {
        throw WireErrors.malformed("a tag is too long");
      } else if (tag == 0) {
        return false;
      } else if (wireType() == VARINT) {
        number = readVarint();
      } else if (wireType() == DELIMITED) {
        valueStart = readSlice(readVarint()).start;
      } else if (!in.skipField(tag)) {
        throw WireErrors.malformed("a group ends that never began");
      }
      return true;
    } catch (IOException e) {
      throw WireErrors.malformed(e);
    }
  }

  int field() {
    return WireFormat.getTagFieldNumber(tag);
  }

  int wireType() {
    return WireFormat.getTagWireType(tag);
  }

  /** A known field with another wire type counts as unknown, so the two are tested together. */
  boolean is(int field, int wireType) {
    return tag == (field << 3 | wireType);
  }

  /** Returns the value of the current field, which is a varint. */
  long number() {
    return number;
  }

  /** Returns the bytes of the current field's value, without its length. */
  Slice value() {
    return new Slice(message.bytes, valueStart, position());
  }

  /** Reads a varint that has no tag. */
  long readVarint() {
    try {
      int start = position();
      long value = in.readRawVarint64();
      // The fast path of protobuf-java lets a ninth byte's overflow pass; a varint ends below 0x80.
      if (message.bytes[position() - 1] < 0 || position() - start > Varints.MAX_BYTES) {
        throw WireErrors.malformed("a varint is too long");
      }
      return value;
    } catch (IOException e) {
      throw WireErrors.malformed(e);
    }
  }

  /** Reads bytes that have no tag. */
  Slice readSlice(long length) {
    if (length < 0 || length > remaining()) {
      throw WireErrors.malformed("a length runs past the end");
    }
    try {
      in.skipRawBytes((int) length);
    } catch (IOException e) {
      throw WireErrors.malformed(e);
    }
    return new Slice(message.bytes, position() - (int) length, position());
  }

  int remaining() {
    return message.end - position();
  }

  private int position() {
    return message.start + in.getTotalBytesRead();
  }
}
