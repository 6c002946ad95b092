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

  /** Null unless the values are integers, and few enough. */
  private final @Nullable PackedVarints packed;

  private RaggedRows(NestedColumn column, DType dtype, PackedVarints scratch) {
    this.column = column;
    this.dtype = dtype;
    this.packed = dtype.isInteger() && scratch.restart(column.values().size()) ? scratch : null;
  }

  /** Returns null unless the values have the dtype, and every inner dimension is ragged. */
  public static @Nullable RaggedRows of(
      NestedColumn column, DType dtype, int raggedRank, PackedVarints scratch) {
    Type type = column.values().type();
    boolean asItIs = type.isPrimitive() && type.dtype() == dtype && RaggedRuns.takes(dtype);
    return asItIs && raggedRank > 0 && raggedRank == column.depth() - 1
        ? new RaggedRows(column, dtype, scratch)
        : null;
  }

  /** Takes each row at most once. The result holds until the column or the scratch changes. */
  public TensorWriter.Measured measure(int row, long maxBytes) {
    TensorWriter.Vector[] vectors = new TensorWriter.Vector[column.depth()];
    int from = column.first(1, row);
    int to = column.first(1, row + 1);
    for (int level = 1; level < vectors.length; level++) {
      Column lists = column.level(level);
      vectors[level - 1] = splits(lists, from, to);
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
