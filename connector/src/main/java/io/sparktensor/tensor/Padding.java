package io.sparktensor.tensor;

/** Pads or cuts a ragged tensor to a dense one, as {@code RaggedTensor.to_tensor} does. */
final class Padding {
  private final RaggedTensorValue ragged;
  private final Tensor defaultValue;
  private final Shape shape;
  private final TensorBuilder dense;

  private Padding(RaggedTensorValue ragged, Tensor defaultValue, Shape shape) {
    this.ragged = ragged;
    this.defaultValue = defaultValue;
    this.shape = shape;
    this.dense = new TensorBuilder(ragged.dtype(), shape);
  }

  static Shape shape(RaggedTensorValue ragged, Shape wanted) {
    long[] dims = ragged.shape().dims();
    if (wanted.hasRank() && wanted.rank() != dims.length) {
      throw TensorErrors.cannotPad(ragged.shape(), wanted, "the ranks differ");
    }
    for (int axis = 0; axis < dims.length; axis++) {
      long size = wanted.hasRank() ? wanted.dim(axis) : Shape.UNKNOWN_DIM;
      if (size == Shape.UNKNOWN_DIM) {
        size = dims[axis] == size ? longestRow(ragged.nestedRowSplits().get(axis - 1)) : dims[axis];
      } else if (axis > ragged.raggedRank() && size != dims[axis]) {
        throw TensorErrors.cannotPad(
            ragged.shape(), wanted, "a uniform inner dimension keeps its size");
      }
      dims[axis] = size;
    }
    return Shape.of(dims);
  }

  private static long longestRow(Tensor splits) {
    long longest = 0;
    for (int i = 1; i < splits.size(); i++) {
      longest = Math.max(longest, splits.getLong(i) - splits.getLong(i - 1));
    }
    return longest;
  }

  static Tensor toTensor(RaggedTensorValue ragged, Tensor defaultValue, Shape shape) {
    if (defaultValue.shape().rank() > 0) {
      throw TensorErrors.notScalar("The default value", defaultValue.shape());
    } else if (defaultValue.dtype() != ragged.dtype()) {
      throw TensorErrors.tensorHasOtherDType(defaultValue.dtype(), ragged.dtype());
    }
    Padding padding = new Padding(ragged, defaultValue, shape);
    if (shape.numElements() > 0) {
      padding.addRow(0, 0, (int) ragged.shape().dim(0), (int) shape.numElements());
    }
    return padding.dense.build();
  }

  /**
   * Adds the row that has entries {@code from} up to {@code to} of an axis, as {@code room}
   * elements.
   */
  private void addRow(int axis, int from, int to, int room) {
    int roomEach = (int) (room / shape.dim(axis));
    int kept = (int) Math.min(to - from, shape.dim(axis));
    if (axis == ragged.raggedRank()) {
      dense.append(ragged.flatValues(), from * roomEach, (from + kept) * roomEach);
    } else {
      Tensor splits = ragged.nestedRowSplits().get(axis);
      for (int i = from; i < from + kept; i++) {
        addRow(axis + 1, (int) splits.getLong(i), (int) splits.getLong(i + 1), roomEach);
      }
    }
    dense.repeat(defaultValue, 0, room - kept * roomEach);
  }
}
