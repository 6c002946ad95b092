package io.sparktensor.internal.record.example;

import io.sparktensor.internal.leaf.StagedLeaf;
import io.sparktensor.internal.protobuf.WireWriter;
import io.sparktensor.internal.vector.Column;
import org.jspecify.annotations.Nullable;

/** Writes a {@code FeatureList} with one step for each element of a row: an array, or a value. */
final class FeatureListWriter extends EntryWriter {
  private final StagedLeaf leaf;
  private final Column rows;
  private final @Nullable Column steps;
  private final ValueList values = new ValueList();

  FeatureListWriter(StagedLeaf leaf) {
    super(leaf.leaf().key());
    this.leaf = leaf;
    this.rows = leaf.column().rows();
    this.steps = leaf.column().depth() > 1 ? leaf.column().level(1) : null;
  }

  @Override
  Column begin(int records) {
    values.over(leaf.column().values());
    return rows;
  }

  @Override
  long contentSize(int record) {
    long size = 0;
    for (int step = rows.offset(record); step < rows.offset(record + 1); step++) {
      size +=
          WireWriter.delimitedSize(
              values.featureSize(values.payloadSize(first(step), first(step + 1))));
    }
    return size;
  }

  @Override
  long valueSize(long contentSize) {
    return contentSize;
  }

  @Override
  int writeValue(int record, int contentSize, byte[] out, int start) {
    int at = start;
    for (int step = rows.offset(record); step < rows.offset(record + 1); step++) {
      int payload = (int) values.payloadSize(first(step), first(step + 1));
      at = WireWriter.putHeader(out, at, Tags.FIRST, (int) values.featureSize(payload));
      at = values.write(first(step), first(step + 1), payload, out, at);
    }
    return at;
  }

  private int first(int step) {
    return steps == null ? step : steps.offset(step);
  }
}
