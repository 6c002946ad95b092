package io.sparktensor.internal.tensorproto;

import io.sparktensor.internal.protobuf.LittleEndian;
import io.sparktensor.internal.protobuf.WireWriter;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;

/** The TensorProto of one number, or of one string below 128 bytes: a header, then its bytes. */
public final class ShortScalars {
  /** The dtype, the empty shape, and the value's tag and length. */
  public static final int HEADER = 6;

  /** A limit on tensors from which on none of these passes it. */
  public static final int LEAST_LIMIT = 256;

  private ShortScalars() {}

  /** The header of a value of no bytes, in the low end of a word. */
  public static long emptyHeader(DType dtype) {
    WireWriter out = new WireWriter(new byte[Long.BYTES], 0);
    TensorMessage.writeHeader(dtype, Shape.scalar(), out);
    out.delimited(dtype == DType.STRING ? dtype.typedField() : TensorFields.CONTENT, 0);
    return LittleEndian.getLong(out.bytes(), 0);
  }

  public static long header(long emptyHeader, int length) {
    return emptyHeader | (long) length << (Byte.SIZE * (HEADER - 1));
  }
}
