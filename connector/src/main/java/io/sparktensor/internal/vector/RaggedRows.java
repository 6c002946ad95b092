package io.sparktensor.internal.vector;

import io.sparktensor.internal.protobuf.PackedVarints;
import io.sparktensor.internal.protobuf.VarintRun;
import io.sparktensor.internal.protobuf.Varints;
import io.sparktensor.internal.tensorproto.RaggedRuns;
import io.sparktensor.internal.tensorproto.TensorWriter;
import io.sparktensor.tensor.DType;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Serializes rows of nested arrays as ragged tensors with {@code int64} splits, straight from their
 * column. For a short row, making a {@link ColumnTensors tensor} first costs as much again.
 */
public final class RaggedRows extends VarintRun {
  private final NestedColumn column;
  private final DType dtype;

  /** The level of lists whose entries are a tensor's first dimension. */
  private final int top;

  /** Null unless the values are integers, and few enough. */
  private final @Nullable PackedVarints packed;

  private RaggedRows(NestedColumn column, DType dtype, int top, PackedVarints scratch) {
    this.column = column;
    this.dtype = dtype;
    this.top = top;
    this.packed = dtype.isInteger() && scratch.restart(column.values().size()) ? scratch : null;
  }

  /** Returns null unless the values have the dtype, and every inner dimension is ragged. */
  public static @Nullable RaggedRows of(
      NestedColumn column, DType dtype, int raggedRank, PackedVarints scratch) {
    return suits(column, dtype, 1, raggedRank) ? new RaggedRows(column, dtype, 1, scratch) : null;
  }

  /** The same for one tensor of all rows, which is measured at once. */
  public static TensorWriter.@Nullable Measured measureAll(
      NestedColumn column, DType dtype, int raggedRank, PackedVarints scratch, long maxBytes) {
    return suits(column, dtype, 0, raggedRank)
        ? new RaggedRows(column, dtype, 0, scratch).measure(0, column.rows().size(), maxBytes)
        : null;
  }

  private static boolean suits(NestedColumn column, DType dtype, int top, int raggedRank) {
    Type type = column.values().type();
    boolean asItIs = type.isPrimitive() && type.dtype() == dtype && RaggedRuns.takes(dtype);
    return asItIs && raggedRank > 0 && raggedRank == column.depth() - top;
  }

  /** Takes each row at most once. The result holds until the column or the scratch changes. */
  public TensorWriter.Measured measure(int row, long maxBytes) {
    return measure(column.first(1, row), column.first(1, row + 1), maxBytes);
  }

  private TensorWriter.Measured measure(int first, int end, long maxBytes) {
    TensorWriter.Vector[] vectors = new TensorWriter.Vector[column.depth() - top + 1];
    int from = first;
    int to = end;
    for (int level = top; level < column.depth(); level++) {
      Column lists = column.level(level);
      vectors[level - top] = splits(lists, from, to);
      from = lists.offset(from);
      to = lists.offset(to);
    }
    vectors[vectors.length - 1] = values(from, to);
    return TensorWriter.measureRagged(vectors, maxBytes);
  }

  private static TensorWriter.Vector splits(Column lists, int from, int to) {
    int first = lists.offset(from);
    long size = 0;
    for (int i = from; i <= to; i++) {
      size += Varints.size(lists.offset(i) - first);
    }
    return new TensorWriter.Vector(
        DType.INT64,
        to - from + 1,
        size,
        out -> {
          for (int i = from; i <= to; i++) {
            out.varint(lists.offset(i) - first);
          }
        });
  }

  private TensorWriter.Vector values(int from, int to) {
    if (packed != null) {
      int start = packed.end();
      int size = packed.add(this, from, to) - start;
      ByteBuffer bytes = ByteBuffer.wrap(packed.bytes());
      return new TensorWriter.Vector(dtype, to - from, size, out -> out.raw(bytes, start, size));
    } else if (dtype.isInteger()) {
      return new TensorWriter.Vector(
          dtype, to - from, size(from, to), out -> out.varints(this, from, to));
    }
    int length = (to - from) * dtype.byteWidth();
    return new TensorWriter.Vector(
        dtype,
        to - from,
        length,
        out -> out.raw(column.values().dataView(), from * dtype.byteWidth(), length));
  }

  @Override
  protected long get(int index) {
    return column.values().getIntegral(index);
  }

  @Override
  protected @Nullable IntBuffer asInts() {
    return column.values().asInts();
  }
}
