package io.sparktensor.internal.wire;

import com.google.protobuf.CodedOutputStream;
import io.sparktensor.internal.bytes.Varints;
import java.nio.ByteBuffer;

/** Writes fields into an array whose exact size was worked out beforehand. */
final class WireWriter {
  final byte[] bytes;
  int position;

  WireWriter(long size) {
    if (size > ByteBudget.MAX_ARRAY_LENGTH) {
      throw WireErrors.tooLarge((double) size, ByteBudget.MAX_ARRAY_LENGTH);
    }
    this.bytes = new byte[(int) size];
  }

  /** Returns the size of a length-delimited field with a value of this length. */
  static long delimitedSize(int field, long length) {
    return CodedOutputStream.computeTagSize(field) + Varints.size(length) + length;
  }

  WireWriter varint(long value) {
    position = Varints.put(bytes, position, value);
    return this;
  }

  WireWriter varintField(int field, long value) {
    return varint(field << 3 | WireReader.VARINT).varint(value);
  }

  /** Starts a length-delimited field, whose value the caller writes next. */
  WireWriter delimited(int field, long length) {
    return varint(field << 3 | WireReader.DELIMITED).varint(length);
  }

  WireWriter raw(ByteBuffer source, int start, int length) {
    source.get(start, bytes, position, length);
    position += length;
    return this;
  }

  WireWriter bytesField(int field, Slice value) {
    return delimited(field, value.length()).raw(value.view(), value.start, value.length());
  }
}
