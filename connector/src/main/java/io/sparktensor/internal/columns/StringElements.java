package io.sparktensor.internal.columns;

import com.google.protobuf.UnsafeByteOperations;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Tensor;
import java.nio.ByteBuffer;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;

/** Strings go to BINARY as they are, and to STRING if they are text. */
final class StringElements extends IndirectElements {
  private static final long serialVersionUID = 1L;

  StringElements(DataType type) {
    super(type, DType.STRING);
  }

  @Override
  boolean accepts(DType source) {
    return source == DType.STRING || (source == DType.RESOURCE && type instanceof BinaryType);
  }

  @Override
  Tensor prepare(Tensor values) {
    return values;
  }

  @Override
  int room(Tensor values, int index) {
    return values.byteOffset(index + 1) - values.byteOffset(index);
  }

  @Override
  int put(Tensor values, int index, ByteBuffer out, int position) {
    int length = room(values, index);
    out.put(position, values.buffer(), values.byteOffset(index), length);
    if (type instanceof StringType
        && !UnsafeByteOperations.unsafeWrap(out.slice(position, length)).isValidUtf8()) {
      throw ColumnErrors.notUtf8(index);
    }
    return length;
  }
}
