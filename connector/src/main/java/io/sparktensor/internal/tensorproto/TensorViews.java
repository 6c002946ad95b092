package io.sparktensor.internal.tensorproto;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorValue;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads the tensors of one column as views. They mostly have one dtype and shape, so a message that
 * starts as such a tensor's does, and is as long, is not parsed.
 */
public final class TensorViews {
  private final long maxBytes;

  /** The dtype and shape of the last dense tensor of numbers, and the size of its elements. */
  private DType dtype = DType.FLOAT32;

  private Shape shape = Shape.unknown();
  private int contentSize;

  /** What comes before those elements; null until two in a row have had that dtype and shape. */
  private byte @Nullable [] header;

  public TensorViews(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  public TensorValue read(byte[] bytes, int start, int length) {
    byte[] known = header;
    if (known != null
        && length - known.length == contentSize
        && Arrays.equals(known, 0, known.length, bytes, start, start + known.length)) {
      return Tensor.wrap(dtype, shape, ByteBuffer.wrap(bytes, start + known.length, contentSize));
    }
    TensorValue value = TensorReader.sharing(maxBytes).read(bytes, start, length);
    if (value instanceof Tensor tensor && tensor.dtype().isFixedWidth()) {
      remember(tensor);
    }
    return value;
  }

  private void remember(Tensor tensor) {
    if (tensor.dtype() != dtype || !tensor.shape().equals(shape)) {
      dtype = tensor.dtype();
      shape = tensor.shape();
      contentSize = (int) tensor.byteSize();
      header = null;
    } else if (header == null) {
      header = TensorWriter.header(dtype, shape, 0);
    }
  }
}
