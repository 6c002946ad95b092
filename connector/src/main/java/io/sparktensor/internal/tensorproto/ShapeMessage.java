package io.sparktensor.internal.tensorproto;

import io.sparktensor.internal.protobuf.Slice;
import io.sparktensor.internal.protobuf.Varints;
import io.sparktensor.internal.protobuf.WireReader;
import io.sparktensor.internal.protobuf.WireWriter;
import io.sparktensor.tensor.Shape;
import java.util.Arrays;

/** A TensorShapeProto. An instance gathers the messages that protobuf merges into one. */
final class ShapeMessage {
  static final int DIM = 2;
  private static final int UNKNOWN_RANK = 3;
  static final int DIM_SIZE = 1;
  private static final int DIM_NAME = 2;

  private long[] dims = new long[0];
  private boolean unknownRank;

  static int size(Shape shape) {
    if (!shape.hasRank()) {
      return 2;
    }
    int size = 0;
    for (int axis = 0; axis < shape.rank(); axis++) {
      size += 2 + dimSize(shape.dim(axis));
    }
    return size;
  }

  static void write(Shape shape, WireWriter out) {
    if (!shape.hasRank()) {
      out.varintField(UNKNOWN_RANK, 1);
      return;
    }
    for (int axis = 0; axis < shape.rank(); axis++) {
      long dim = shape.dim(axis);
      out.delimited(DIM, dimSize(dim));
      if (dim != 0) {
        out.varintField(DIM_SIZE, dim);
      }
    }
  }

  private static int dimSize(long dim) {
    return dim == 0 ? 0 : 1 + Varints.size(dim);
  }

  ShapeMessage merge(Slice message) {
    for (WireReader fields = TensorFields.of(message); fields.next(); ) {
      if (fields.is(UNKNOWN_RANK, WireReader.VARINT)) {
        unknownRank = fields.number() != 0;
      } else if (fields.is(DIM, WireReader.DELIMITED)) {
        if (dims.length == Shape.MAX_RANK) {
          throw TensorProtoErrors.rankTooHigh();
        }
        dims = Arrays.copyOf(dims, dims.length + 1);
        dims[dims.length - 1] = readDim(fields.value());
      }
    }
    return this;
  }

  private static long readDim(Slice message) {
    long size = 0;
    for (WireReader fields = TensorFields.of(message); fields.next(); ) {
      if (fields.is(DIM_SIZE, WireReader.VARINT)) {
        size = fields.number();
      } else if (fields.is(DIM_NAME, WireReader.DELIMITED) && !fields.value().isUtf8()) {
        throw TensorProtoErrors.malformed("a dimension's name is not UTF-8");
      }
    }
    return size;
  }

  /** Returns the shape of a tensor, for which TensorFlow ignores the flag for an unknown rank. */
  Shape ofTensor() {
    return Shape.of(dims);
  }

  Shape ofListElements() {
    return unknownRank ? Shape.unknown() : Shape.of(dims);
  }
}
