package io.sparktensor.tensor;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Tensors of random bits, for seeded property tests. */
public final class RandomTensors {
  /** The dtypes that can be made of values: all but resource and variant. */
  public static final List<DType> DTYPES =
      Arrays.stream(DType.values()).filter(dtype -> dtype.kind() != DType.Kind.OPAQUE).toList();

  private RandomTensors() {}

  /** Returns a shape of a rank, with small sizes of which a few are 0. */
  public static Shape shape(Random random, int rank) {
    return Shape.of(random.longs(rank, 0, 13).map(size -> (size + 3) / 4).toArray());
  }

  /**
   * Returns a tensor whose bytes are often all 0 or all 1, so that varints come in every length.
   */
  public static Tensor dense(Random random, DType dtype, Shape shape) {
    int[] offsets = new int[(int) shape.numElements() + 1];
    for (int i = 1; i < offsets.length; i++) {
      offsets[i] =
          offsets[i - 1]
              + (dtype.isFixedWidth()
                  ? dtype.byteWidth()
                  : random.nextInt(3) * random.nextInt(100));
    }
    byte[] bytes = new byte[offsets[offsets.length - 1]];
    for (int i = 0; i < bytes.length; i++) {
      int bits = random.nextBoolean() ? random.nextInt() : -random.nextInt(2);
      bytes[i] = (byte) (dtype == DType.BOOL ? bits & 1 : bits);
    }
    return dtype.isFixedWidth()
        ? Tensor.wrap(dtype, shape, ByteBuffer.wrap(bytes))
        : Tensor.wrapStrings(dtype, shape, ByteBuffer.wrap(bytes), offsets);
  }

  /** Returns a ragged tensor with one to three ragged dimensions, and perhaps a uniform one. */
  public static RaggedTensorValue ragged(Random random, DType dtype) {
    DType splitsDType = random.nextBoolean() ? DType.INT32 : DType.INT64;
    List<Tensor> levels = new ArrayList<>();
    int rows = random.nextInt(5);
    for (int level = random.nextInt(3); level >= 0; level--) {
      int[] splits = new int[rows + 1];
      for (int row = 0; row < rows; row++) {
        splits[row + 1] = splits[row] + random.nextInt(4);
      }
      levels.add(Tensor.of(splits, splitsDType));
      rows = splits[rows];
    }
    Shape flat = random.nextBoolean() ? Shape.of(rows) : Shape.of(rows, 1 + random.nextInt(3));
    return RaggedTensorValue.ofNested(dense(random, dtype, flat), levels);
  }
}
