package io.sparktensor.internal.columns;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Tensor;
import java.nio.ByteBuffer;
import org.apache.spark.sql.types.DataType;

/** Types that Spark stores as a tensor does, so that a row is one block copy. */
final class PrimitiveElements extends ElementWriter {
  private static final long serialVersionUID = 1L;

  PrimitiveElements(DataType type, DType dtype) {
    super(type, dtype);
  }

  @Override
  long size(Tensor values, int from, int count) {
    return UnsafeArrays.fixedSize(count, dtype().byteWidth());
  }

  @Override
  int write(Tensor values, int from, int count, ByteBuffer out, int array) {
    int width = dtype().byteWidth();
    out.put(UnsafeArrays.start(out, array, count), values.buffer(), from * width, count * width);
    return array + (int) size(values, from, count);
  }
}
