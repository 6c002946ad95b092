package io.sparktensor.internal.encode;

import io.sparktensor.internal.batch.Column;
import io.sparktensor.internal.columns.TensorEncoder;
import io.sparktensor.internal.layout.Form;
import io.sparktensor.internal.layout.Leaf;
import io.sparktensor.internal.layout.RecordType;
import io.sparktensor.internal.layout.Types;
import io.sparktensor.internal.wire.TensorWriter;
import io.sparktensor.proto.TensorProtos;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.jspecify.annotations.Nullable;

/** Serializes a staged leaf as tensors: one for each row, or for a {@code Batch}, one of all. */
final class TensorMaker {
  private final Leaf leaf;
  private final Column column;
  private final boolean ragged;
  private final @Nullable List<Integer> shape;
  private final TensorEncoder encoder;
  private final long maxBytes;

  TensorMaker(Leaf leaf, Column column, long maxBytes) {
    this.leaf = leaf;
    this.column = column;
    this.ragged = leaf.form() == Form.RAGGED_TENSOR;
    this.shape = leaf.shape();
    this.maxBytes = maxBytes;
    // A declared shape is staged flat, and a Batch has one more dimension.
    int depth =
        shape != null ? 1 : leaf.path().depth() + (leaf.recordType() == RecordType.BATCH ? 1 : 0);
    this.encoder =
        TensorEncoder.plan(
            Types.nest(leaf.path().element(), Math.max(1, depth)), leaf.dtype(), maxBytes);
  }

  byte[] ofRow(int row) {
    boolean scalar = leaf.path().depth() == 0;
    ArrayData value = scalar ? column.slice(row, row + 1) : elementsOf(row, row + 1);
    return serialize(value, scalar || shape != null ? dimensions(LongStream.empty()) : null);
  }

  byte[] ofAllRows(int rows) {
    if (shape == null) {
      return serialize(column.slice(0, rows), null);
    }
    ArrayData values = leaf.path().depth() == 0 ? column.slice(0, rows) : elementsOf(0, rows);
    return serialize(values, dimensions(LongStream.of(rows)));
  }

  /** A bool tensor of which values are not null. */
  static byte[] validity(Column column) {
    byte[] flags = new byte[column.size()];
    for (int i = 0; i < flags.length; i++) {
      flags[i] = (byte) (column.isNullAt(i) ? 0 : 1);
    }
    return TensorProtos.encode(
        Tensor.wrap(DType.BOOL, Shape.of(flags.length), ByteBuffer.wrap(flags)));
  }

  private ArrayData elementsOf(int fromRow, int toRow) {
    return column.getChild(0).slice(column.offset(fromRow), column.offset(toRow));
  }

  private long[] dimensions(LongStream leading) {
    List<Integer> declared = shape == null ? List.of() : shape;
    return LongStream.concat(leading, declared.stream().mapToLong(size -> size)).toArray();
  }

  private byte[] serialize(ArrayData value, long @Nullable [] dimensions) {
    try {
      if (ragged) {
        return TensorWriter.write(
            encoder.toRagged(value, leaf.raggedRank(), DType.INT64), false, maxBytes);
      }
      return dimensions == null
          ? encoder.serialize(value)
          : TensorWriter.write(encoder.toTensor(value).reshape(dimensions), false, maxBytes);
    } catch (TensorException e) {
      throw EncodeErrors.inColumn(leaf.key(), e);
    }
  }
}
