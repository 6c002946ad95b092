package io.sparktensor.internal.encode;

import io.sparktensor.internal.batch.Column;
import io.sparktensor.internal.batch.ColumnView;
import io.sparktensor.internal.columns.SparkTypes;
import io.sparktensor.internal.columns.TensorEncoder;
import io.sparktensor.internal.layout.Form;
import io.sparktensor.internal.layout.Leaf;
import io.sparktensor.internal.layout.RecordType;
import io.sparktensor.internal.layout.Types;
import io.sparktensor.internal.tensorproto.TensorWriter;
import io.sparktensor.proto.TensorProtos;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorException;
import io.sparktensor.tensor.TensorValue;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Serializes a staged leaf as tensors: one for each row, or for a {@code Batch}, one of all. */
final class TensorMaker {
  private final Leaf leaf;
  private final Column column;
  private final boolean ragged;
  private final long[] rowShape;

  /** Whether rows are staged without their levels of arrays: they are scalars, or shaped. */
  private final boolean isFlat;

  private final TensorEncoder encoder;
  private final long maxBytes;
  private @Nullable ColumnView view;

  TensorMaker(Leaf leaf, Column column, long maxBytes) {
    this.leaf = leaf;
    this.column = column;
    this.ragged = leaf.form() == Form.RAGGED_TENSOR;
    List<Integer> shape = leaf.shape();
    this.rowShape = shape == null ? new long[0] : shape.stream().mapToLong(size -> size).toArray();
    this.isFlat = shape != null || leaf.path().depth() == 0;
    this.maxBytes = maxBytes;
    // A Batch has one more dimension.
    int depth = isFlat ? 1 : leaf.path().depth() + (leaf.recordType() == RecordType.BATCH ? 1 : 0);
    this.encoder =
        TensorEncoder.plan(Types.nest(leaf.path().element(), depth), leaf.dtype(), maxBytes);
  }

  byte[] ofRow(int row) {
    return isFlat
        ? serialize(() -> flat(row, row + 1).reshape(rowShape))
        : nested(view().getChild(0).slice(column.offset(row), column.offset(row + 1)));
  }

  byte[] ofAllRows(int rows) {
    long[] dimensions = LongStream.concat(LongStream.of(rows), Arrays.stream(rowShape)).toArray();
    return isFlat
        ? serialize(() -> flat(0, rows).reshape(dimensions))
        : nested(view().slice(0, rows));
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

  /** The values of some rows as a vector. Arrow's bytes are a tensor's, for most types. */
  private Tensor flat(int fromRow, int toRow) {
    boolean scalar = !(column.dataType() instanceof ArrayType);
    Column values = scalar ? column : column.getChild(0);
    int from = scalar ? fromRow : column.offset(fromRow);
    int to = scalar ? toRow : column.offset(toRow);
    if (values.dataType() instanceof DecimalType || values.dataType() instanceof StructType) {
      return encoder.toTensor((scalar ? view() : view().getChild(0)).slice(from, to));
    }
    DType own = Objects.requireNonNull(SparkTypes.defaultDType(values.dataType()));
    Shape size = Shape.of(to - from);
    if (own.isFixedWidth()) {
      byte[] bytes = new byte[Math.multiplyExact(to - from, own.byteWidth())];
      values.copyTo(from, to, bytes, 0);
      return Tensor.wrap(own, size, ByteBuffer.wrap(bytes)).cast(encoder.dtype());
    }
    int[] offsets = new int[to - from + 1];
    Arrays.setAll(offsets, i -> values.offset(from + i) - values.offset(from));
    byte[] bytes = new byte[offsets[to - from]];
    values.copyTo(from, to, bytes, 0);
    return Tensor.wrapStrings(own, size, ByteBuffer.wrap(bytes), offsets);
  }

  /** Made only when it is needed; {@link ColumnView} says why. */
  private ColumnView view() {
    if (view == null) {
      view = new ColumnView(column);
    }
    return view;
  }

  private byte[] nested(ArrayData value) {
    return serialize(
        () ->
            ragged
                ? encoder.toRagged(value, leaf.raggedRank(), DType.INT64)
                : encoder.toTensor(value));
  }

  private byte[] serialize(Supplier<TensorValue> tensor) {
    try {
      TensorValue value = tensor.get();
      return leaf.recordType() == RecordType.BATCH && value instanceof Tensor dense
          ? TensorWriter.writeContent(dense, maxBytes)
          : TensorWriter.write(value, false, maxBytes);
    } catch (TensorException e) {
      throw EncodeErrors.inColumn(leaf.key(), e);
    }
  }
}
