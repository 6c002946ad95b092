package io.sparktensor.tensor;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An immutable tensor whose rows differ in length: row {@code i} holds the {@link #values} from
 * {@code rowSplits[i]} up to {@code rowSplits[i + 1]}. It shares the tensors that it is made from.
 */
public final class RaggedTensorValue implements TensorValue {
  private final Tensor flatValues;
  private final List<Tensor> nestedRowSplits;
  private final Shape shape;

  private RaggedTensorValue(Tensor flatValues, List<Tensor> nestedRowSplits) {
    this.flatValues = flatValues;
    this.nestedRowSplits = nestedRowSplits;
    int raggedRank = nestedRowSplits.size();
    long[] dims = new long[raggedRank + flatValues.shape().rank()];
    Arrays.setAll(
        dims,
        axis -> axis <= raggedRank ? Shape.UNKNOWN_DIM : flatValues.shape().dim(axis - raggedRank));
    dims[0] = rowSplits().size() - 1L;
    this.shape = Shape.of(dims);
  }

  /**
   * Splits values into rows.
   *
   * @param values a dense tensor of rank 1 or more, or a ragged one
   * @param rowSplits a vector of {@code int32} or {@code int64}, the same at every level, that
   *     starts at 0, never decreases, and ends at the number of values
   * @throws TensorException if either is anything else
   */
  public static RaggedTensorValue of(TensorValue values, Tensor rowSplits) {
    List<Tensor> splits = new ArrayList<>(List.of(rowSplits));
    if (values instanceof RaggedTensorValue ragged) {
      splits.addAll(ragged.nestedRowSplits);
      return ofNested(ragged.flatValues, splits);
    } else if (values instanceof Tensor dense) {
      return ofNested(dense, splits);
    }
    throw TensorErrors.valuesHaveNoRows();
  }

  /**
   * Splits flat values once for each of the row splits, which are given outermost first.
   *
   * @throws TensorException if there are none, or for what {@link #of} refuses
   */
  public static RaggedTensorValue ofNested(Tensor flatValues, List<Tensor> nestedRowSplits) {
    if (flatValues.shape().rank() == 0) {
      throw TensorErrors.valuesHaveNoRows();
    }
    List<Tensor> levels = List.copyOf(nestedRowSplits);
    if (levels.isEmpty()) {
      throw TensorErrors.badSplits("must be given for at least one level", "none");
    }
    long valueCount = flatValues.shape().dim(0);
    for (int level = levels.size() - 1; level >= 0; level--) {
      checkSplits(levels.get(level), levels.get(0).dtype(), valueCount);
      valueCount = levels.get(level).size() - 1L;
    }
    return new RaggedTensorValue(flatValues, levels);
  }

  private static void checkSplits(Tensor splits, DType outermost, long valueCount) {
    if (splits.dtype() != DType.INT32 && splits.dtype() != DType.INT64) {
      throw TensorErrors.notIndexDType("Row splits", splits.dtype());
    } else if (splits.dtype() != outermost) {
      throw TensorErrors.badSplits(
          "must have one dtype at every level", outermost + " and " + splits.dtype());
    } else if (splits.shape().rank() != 1 || splits.size() == 0) {
      throw TensorErrors.badSplits("must be a vector that is not empty", "shape " + splits.shape());
    } else if (splits.getLong(0) != 0) {
      throw TensorErrors.badSplits("must start at 0", splits.getLong(0));
    }
    long last = 0;
    for (int i = 1; i < splits.size(); i++) {
      long split = splits.getLong(i);
      if (split < last) {
        throw TensorErrors.badSplits(
            "must never decrease", split + " after " + last + " at [" + i + "]");
      }
      last = split;
    }
    if (last != valueCount) {
      throw TensorErrors.badSplits("must end at the number of values, " + valueCount, last);
    }
  }

  /** Returns the rows joined end to end: ragged again if the ragged rank is above 1, else dense. */
  public TensorValue values() {
    return raggedRank() == 1
        ? flatValues
        : new RaggedTensorValue(flatValues, nestedRowSplits.subList(1, raggedRank()));
  }

  /** Returns where each row starts in {@link #values}, and where the last ends. */
  public Tensor rowSplits() {
    return nestedRowSplits.get(0);
  }

  /** Returns the innermost values. */
  public Tensor flatValues() {
    return flatValues;
  }

  /** Returns the row splits of every level, outermost first. */
  public List<Tensor> nestedRowSplits() {
    return nestedRowSplits;
  }

  /** Returns the number of ragged dimensions. */
  public int raggedRank() {
    return nestedRowSplits.size();
  }

  @Override
  public DType dtype() {
    return flatValues.dtype();
  }

  @Override
  public Shape shape() {
    return shape;
  }

  @Override
  public long byteSize() {
    long total = flatValues.byteSize();
    for (Tensor splits : nestedRowSplits) {
      total += splits.byteSize();
    }
    return total;
  }

  /**
   * Returns the shape that {@link #toTensor(Tensor, Shape)} gives: each unknown size becomes that
   * of the longest row.
   *
   * @throws TensorException if the rank differs, or the size of a uniform inner dimension does
   */
  public Shape paddedShape(Shape wanted) {
    return Padding.shape(this, wanted);
  }

  /** Returns a dense tensor, with every row padded with zeros to the longest. */
  public Tensor toTensor() {
    return toTensor(Tensor.zeros(dtype(), Shape.scalar()), Shape.unknown());
  }

  /**
   * Returns a dense tensor, with rows padded or cut to the {@link #paddedShape}.
   *
   * @throws TensorException if the default value is not a scalar of this dtype
   */
  public Tensor toTensor(Tensor defaultValue, Shape wanted) {
    return Padding.toTensor(this, defaultValue, paddedShape(wanted));
  }

  /** Returns the rows as read-only nested lists, with elements as in {@link Tensor#toList}. */
  public List<Object> toList() {
    return NestedLists.of(flatValues, nestedRowSplits);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RaggedTensorValue that
        && flatValues.equals(that.flatValues)
        && nestedRowSplits.equals(that.nestedRowSplits);
  }

  @Override
  public int hashCode() {
    return Objects.hash(flatValues, nestedRowSplits);
  }

  /** Returns one short line with the dtype, the shape and the first values. */
  @Override
  public String toString() {
    return Summary.of(this);
  }
}
