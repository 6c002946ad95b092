package io.sparktensor.internal.columns;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Tensor;
import java.nio.ByteBuffer;
import org.apache.spark.sql.types.DataType;

/** Each complex number is an UnsafeRow: a word of null bits, and one for each part. */
final class ComplexElements extends IndirectElements {
  private static final long serialVersionUID = 1L;
  private static final int ROW_BYTES = 3 * Long.BYTES;

  ComplexElements(DataType type, DType dtype) {
    super(type, dtype);
  }

  @Override
  int room(Tensor values, int index) {
    return ROW_BYTES;
  }

  @Override
  int put(Tensor values, int index, ByteBuffer out, int position) {
    int partWidth = dtype().byteWidth() / 2;
    ByteBuffer parts = values.buffer();
    out.put(position + Long.BYTES, parts, values.byteOffset(index), partWidth);
    out.put(position + 2 * Long.BYTES, parts, values.byteOffset(index) + partWidth, partWidth);
    return ROW_BYTES;
  }
}
