package io.sparktensor.internal.device;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.nio.ByteBuffer;
import java.util.Random;

/** Tensors of random bits. */
public final class RandomTensors {
  /** TensorFlow keeps up to 22 bytes inline. */
  private static final int[] STRING_LENGTHS = {0, 1, 22, 23, 60};

  private RandomTensors() {}

  /** Among floats this gives NaNs with payloads; among strings, empty, inline and long ones. */
  public static Tensor of(DType dtype, Shape shape, Random random) {
    int[] offsets = new int[(int) shape.numElements() + 1];
    for (int i = 1; i < offsets.length; i++) {
      offsets[i] =
          offsets[i - 1]
              + (dtype.isFixedWidth()
                  ? dtype.byteWidth()
                  : STRING_LENGTHS[random.nextInt(STRING_LENGTHS.length)]);
    }
    byte[] bytes = new byte[offsets[offsets.length - 1]];
    for (int i = 0; i < bytes.length; i++) {
      boolean ones = dtype != DType.BOOL && random.nextBoolean();
      bytes[i] = (byte) (ones ? -1 : random.nextInt(dtype == DType.BOOL ? 2 : 256));
    }
    return dtype.isFixedWidth()
        ? Tensor.wrap(dtype, shape, ByteBuffer.wrap(bytes))
        : Tensor.wrapStrings(dtype, shape, ByteBuffer.wrap(bytes), offsets);
  }
}
