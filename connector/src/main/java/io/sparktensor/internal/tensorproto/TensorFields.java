package io.sparktensor.internal.tensorproto;

import io.sparktensor.internal.protobuf.Slice;
import io.sparktensor.internal.protobuf.WireReader;
import io.sparktensor.tensor.DType;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The fields of a TensorProto. Each dtype names its own typed field. */
final class TensorFields {
  static final int DTYPE = 1;
  static final int SHAPE = 2;
  static final int CONTENT = 4;

  /** For each typed field's number, one dtype that uses it. */
  private static final Map<Integer, DType> OWNERS =
      Arrays.stream(DType.values())
          .collect(
              Collectors.toUnmodifiableMap(
                  DType::typedField, dtype -> dtype, (first, later) -> first));

  private TensorFields() {}

  static WireReader of(Slice message) {
    return new WireReader(TensorProtoErrors::malformed)
        .over(message.bytes(), message.start(), message.end());
  }

  /** Returns the wire type of one value in a dtype's typed field. */
  static int wireType(DType dtype) {
    return switch (dtype) {
      case FLOAT32, COMPLEX64 -> WireReader.FIXED32;
      case FLOAT64, COMPLEX128 -> WireReader.FIXED64;
      case STRING, RESOURCE, VARIANT -> WireReader.DELIMITED;
      default -> WireReader.VARINT;
    };
  }

  /**
   * Returns a dtype whose typed field the reader is at, packed or not, or null if it is at none.
   */
  static @Nullable DType ownerOf(WireReader field) {
    DType owner = field.field() > CONTENT ? OWNERS.get(field.field()) : null;
    return owner != null
            && (field.wireType() == WireReader.DELIMITED || field.wireType() == wireType(owner))
        ? owner
        : null;
  }
}
