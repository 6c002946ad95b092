package io.sparktensor.internal.record.example;

import io.sparktensor.internal.leaf.Target;
import io.sparktensor.internal.protobuf.WireReader;
import io.sparktensor.internal.tensorproto.RaggedRuns;
import io.sparktensor.internal.vector.Column;
import io.sparktensor.internal.vector.ValueSink;
import io.sparktensor.tensor.DType;
import org.jspecify.annotations.Nullable;

/** Takes a ragged tensor of the column's own type from its message straight to the column. */
final class RaggedShortcut {
  private final Target target;
  private final CurrentRecord record;
  private final Column values;
  private final DType dtype;
  private final RaggedRuns runs;

  private RaggedShortcut(Target target, CurrentRecord record, Column values, DType dtype) {
    this.target = target;
    this.record = record;
    this.values = values;
    this.dtype = dtype;
    this.runs = new RaggedRuns(target.depth - 1, dtype, record.maxTensorBytes);
  }

  /** Returns null for a target that takes no such tensor. */
  static @Nullable RaggedShortcut of(Target target, CurrentRecord record) {
    ValueSink sink = target.values();
    if (sink == null || target.depth < 2 || !sink.column().type().isPrimitive()) {
      return null;
    }
    DType dtype = sink.column().type().dtype();
    return dtype != null && RaggedRuns.takes(dtype)
        ? new RaggedShortcut(target, record, sink.column(), dtype)
        : null;
  }

  /** Appends the tensor in a message, or returns false and appends nothing. */
  boolean add(byte[] bytes, int start, int length) {
    if (!runs.open(bytes, start, start + length)) {
      return false;
    }
    int innermost = target.depth - 1;
    target.addList(0, runs.count(0) - 1);
    for (int level = 0; level < innermost; level++) {
      WireReader splits = runs.run(level);
      for (long last = splits.varint(), next; splits.hasMore(); last = next) {
        next = splits.varint();
        target.addList(level + 1, (int) (next - last));
      }
    }
    WireReader run = runs.run(innermost);
    if (!dtype.isInteger()) {
      values.addBlock(bytes, run.position(), runs.count(innermost));
      return true;
    }
    for (int count; (count = run.smallVarints(record.ints)) > 0; ) {
      values.addInts(record.ints, count);
    }
    // As in TensorFlow, a number is cut to the dtype's width.
    while (run.hasMore()) {
      values.addIntegrals(record.longs, run.varints(record.longs, 0));
    }
    return true;
  }
}
