package io.sparktensor.internal.tensorproto;

import io.sparktensor.internal.protobuf.Varints;
import io.sparktensor.internal.protobuf.WireReader;
import io.sparktensor.internal.protobuf.WireWriter;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A dense tensor on its way out as a TensorProto: measured once, then written. */
final class TensorMessage {
  private final Tensor tensor;
  private final boolean typed;

  /** Null unless the elements go out as varints. */
  private final @Nullable VarintElements varints;

  /** The length of the one field that holds all elements; if each has its own, their total size. */
  private final long payloadSize;

  /** {@code typed} asks for the dtype's repeated field, which strings use in any case. */
  TensorMessage(Tensor tensor, boolean typed) {
    this(tensor, typed, true);
  }

  TensorMessage(Tensor tensor, boolean typed, boolean typedStrings) {
    this.tensor = tensor;
    this.typed = tensor.dtype() == DType.STRING ? typedStrings : typed;
    this.varints =
        this.typed && TensorFields.wireType(tensor.dtype()) == WireReader.VARINT
            ? new VarintElements(tensor)
            : null;
    this.payloadSize = measurePayload();
  }

  /** Returns the size of the dtype and shape fields, which every message starts with. */
  static int headerSize(Shape shape) {
    return 2 + (int) WireWriter.delimitedSize(TensorFields.SHAPE, ShapeMessage.size(shape));
  }

  static void writeHeader(DType dtype, Shape shape, WireWriter out) {
    out.varintField(TensorFields.DTYPE, dtype.number());
    ShapeMessage.write(shape, out.delimited(TensorFields.SHAPE, ShapeMessage.size(shape)));
  }

  long size() {
    boolean bare = tensor.size() == 0 || hasFieldForEach();
    return headerSize(tensor.shape())
        + (bare ? payloadSize : WireWriter.delimitedSize(field(), payloadSize));
  }

  void writeTo(WireWriter out) {
    writeHeader(tensor.dtype(), tensor.shape(), out);
    if (tensor.size() == 0) {
      return;
    }
    ByteBuffer data = tensor.buffer();
    if (hasFieldForEach()) {
      for (int i = 0; i < tensor.size(); i++) {
        out.delimited(field(), length(i)).raw(data, tensor.byteOffset(i), length(i));
      }
      return;
    }
    out.delimited(field(), payloadSize);
    if (varints != null) {
      out.varints(varints, 0, tensor.size());
      return;
    }
    for (int i = 0; !tensor.dtype().isFixedWidth() && i < tensor.size(); i++) {
      out.varint(length(i));
    }
    out.raw(data, 0, data.remaining());
  }

  private long measurePayload() {
    if (tensor.dtype().isFixedWidth()) {
      return varints != null ? varints.size(0, tensor.size()) : tensor.byteSize();
    }
    long size = 0;
    for (int i = 0; i < tensor.size(); i++) {
      size += (typed ? 1L : 0L) + Varints.size(length(i)) + length(i);
    }
    return size;
  }

  private int field() {
    return typed ? tensor.dtype().typedField() : TensorFields.CONTENT;
  }

  private boolean hasFieldForEach() {
    return typed && !tensor.dtype().isFixedWidth();
  }

  private int length(int index) {
    return tensor.byteOffset(index + 1) - tensor.byteOffset(index);
  }
}
