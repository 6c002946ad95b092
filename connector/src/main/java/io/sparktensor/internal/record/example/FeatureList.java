package io.sparktensor.internal.record.example;

import io.sparktensor.internal.protobuf.WireReader;

/** Walks the steps of one {@code FeatureList}. */
public final class FeatureList {
  private final WireReader entry = Tags.newReader();
  private final WireReader steps = Tags.newReader();
  private byte[] bytes = new byte[0];

  void open(byte[] record, int entryStart, int entryEnd) {
    bytes = record;
    entry.over(record, entryStart, entryEnd);
    steps.over(record, 0, 0);
  }

  /** Parses the next step, or returns false at the end. */
  public boolean next(Feature into) {
    while (steps.hasMore() || nextValue()) {
      int tag = steps.tag();
      if (tag == Tags.FIRST) {
        int start = steps.delimited();
        into.parse(bytes, start, steps.position());
        return true;
      }
      steps.skip(tag);
    }
    return false;
  }

  /** Moves to the entry's next value that is not empty. Protobuf joins the steps of several. */
  private boolean nextValue() {
    while (entry.hasMore() && !steps.hasMore()) {
      int tag = entry.tag();
      if (tag == Tags.SECOND) {
        int start = entry.delimited();
        steps.over(bytes, start, entry.position());
      } else {
        entry.skip(tag);
      }
    }
    return steps.hasMore();
  }
}
