package io.sparktensor.internal.record.batch;

import io.sparktensor.internal.container.Records;
import io.sparktensor.internal.layout.Keys;
import io.sparktensor.internal.layout.LeafPath;
import io.sparktensor.internal.layout.RecordLayout;
import io.sparktensor.internal.leaf.StagedLeaf;
import io.sparktensor.internal.leaf.StagedRows;
import io.sparktensor.internal.record.example.MapWriter;
import io.sparktensor.internal.record.example.RecordPart;
import io.sparktensor.internal.record.example.Tags;
import io.sparktensor.internal.record.example.TensorEntry;
import io.sparktensor.internal.tensorproto.TensorWriter;
import io.sparktensor.internal.vector.Column;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorValue;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides which features a {@code Batch} record is written with: each is a whole vector. */
public final class BatchParts {
  private static final int RECORD_BYTES = 64 << 20;

  private BatchParts() {}

  /**
   * A quarter of a limit leaves room for the last row, and for varints that outgrow their values.
   */
  public static long maxStagedBytes(long maxRecordBytes, long maxTensorBytes) {
    return Math.min(RECORD_BYTES, Math.min(maxRecordBytes, maxTensorBytes) / 4);
  }

  public static List<RecordPart> of(
      RecordLayout layout, StagedRows rows, long maxTensorBytes, Records records) {
    MapWriter features = new MapWriter(Tags.FIRST);
    BiConsumer<String, Supplier<@Nullable TensorValue>> add =
        (key, tensor) ->
            features.add(
                new TensorEntry(
                    key, () -> record -> measure(tensor.get(), maxTensorBytes), records::put));
    for (StagedLeaf staged : rows.leaves()) {
      add.accept(Keys.valid(staged.leaf().key()), () -> validity(staged.column().rows()));
      add.accept(staged.leaf().key(), () -> values(staged));
    }
    for (LeafPath struct : layout.structs()) {
      Column structs = rows.follow(struct).rows();
      add.accept(Keys.valid(struct.key()), () -> validity(structs));
    }
    return List.of(features);
  }

  private static TensorWriter.@Nullable Measured measure(
      @Nullable TensorValue value, long maxBytes) {
    return value == null ? null : TensorWriter.measure(value, false, false, maxBytes);
  }

  /** A null row is zeros, or an empty row. */
  private static TensorValue values(StagedLeaf staged) {
    int rows = staged.column().rows().size();
    Shape shape = staged.fixedShape(rows);
    return shape != null
        ? staged.tensors().shaped(0, rows, shape)
        : staged.tensors().rows(staged.leaf().raggedRank(), DType.INT64);
  }

  /** Which rows are not null; nothing if all are. */
  private static @Nullable Tensor validity(Column rows) {
    if (!rows.hasNull()) {
      return null;
    }
    byte[] flags = new byte[rows.size()];
    for (int i = 0; i < flags.length; i++) {
      flags[i] = (byte) (rows.isNullAt(i) ? 0 : 1);
    }
    return Tensor.wrap(DType.BOOL, Shape.of(flags.length), ByteBuffer.wrap(flags));
  }
}
