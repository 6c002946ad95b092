package io.sparktensor.internal.record.example;

import io.sparktensor.internal.layout.ListKind;
import io.sparktensor.internal.protobuf.Slice;
import io.sparktensor.internal.protobuf.Varints;
import io.sparktensor.internal.protobuf.WireReader;
import io.sparktensor.internal.protobuf.WireWriter;

/**
 * One parsed {@code Feature}, as runs of the record's bytes. A run is one bytes value, or any
 * number of floats or varints, so packed and unpacked lists look alike.
 */
public final class Feature {
  private static final int UNPACKED_INT64 = WireWriter.tag(1, WireReader.VARINT);
  private static final int UNPACKED_FLOAT = WireWriter.tag(1, WireReader.FIXED32);

  private final WireReader entry = Tags.newReader();
  private final WireReader lists = Tags.newReader();
  private final WireReader values = Tags.newReader();
  private final WireReader integers = Tags.newReader();
  private final Slices runs = new Slices();
  private byte[] bytes = new byte[0];
  private ListKind kind = ListKind.NONE;
  private int count;
  private int nextRun;

  public ListKind kind() {
    return kind;
  }

  /** The number of values. */
  public int count() {
    return count;
  }

  /** The array that the runs are in. */
  public byte[] bytes() {
    return bytes;
  }

  public int runCount() {
    return runs.size();
  }

  public Slice run(int run) {
    return new Slice(bytes, runs.start(run), runs.end(run));
  }

  public int runStart(int run) {
    return runs.start(run);
  }

  public int runLength(int run) {
    return runs.end(run) - runs.start(run);
  }

  /** As {@link #nextLongs}, which takes over at 0, for the first values while they are small. */
  int nextSmall(int[] into) {
    if (nextRun == 0 && runs.size() > 0) {
      integers.over(bytes, runs.start(0), runs.end(0));
      nextRun++;
    }
    return integers.smallVarints(into);
  }

  /** Decodes the next integers of an {@code int64_list}, and returns how many: 0 at the end. */
  public int nextLongs(long[] into) {
    int filled = 0;
    while (filled < into.length && (integers.hasMore() || nextRun < runs.size())) {
      if (!integers.hasMore()) {
        integers.over(bytes, runs.start(nextRun), runs.end(nextRun));
        nextRun++;
      }
      filled = integers.varints(into, filled);
    }
    return filled;
  }

  /** Decodes all values as lengths, and returns their sum; -1 if any is no length. */
  public long sumOfLengths() {
    if (kind != ListKind.INT64) {
      return count == 0 ? 0 : -1;
    }
    long[] lengths = new long[Math.min(count, 512)];
    long sum = 0;
    for (int read; (read = nextLongs(lengths)) > 0; ) {
      for (int i = 0; i < read; i++) {
        if (lengths[i] >>> 31 != 0) {
          return -1;
        }
        sum += lengths[i];
      }
    }
    return sum;
  }

  /** Parses the values in a map entry. If there are several, protobuf merges them. */
  void parseEntry(byte[] record, int start, int end) {
    clear(record);
    for (entry.over(record, start, end); entry.hasMore(); ) {
      int tag = entry.tag();
      if (tag == Tags.SECOND) {
        int featureStart = entry.delimited();
        merge(featureStart, entry.position());
      } else {
        entry.skip(tag);
      }
    }
  }

  void parse(byte[] record, int start, int end) {
    clear(record);
    merge(start, end);
  }

  private void clear(byte[] record) {
    bytes = record;
    become(ListKind.NONE);
    nextRun = 0;
    integers.over(record, 0, 0);
  }

  private void become(ListKind newKind) {
    kind = newKind;
    count = 0;
    runs.clear();
  }

  private void merge(int start, int end) {
    for (lists.over(bytes, start, end); lists.hasMore(); ) {
      int tag = lists.tag();
      ListKind listKind = ListKind.ofTag(tag);
      if (listKind == ListKind.NONE) {
        lists.skip(tag);
        continue;
      }
      if (listKind != kind) {
        become(listKind);
      }
      int listStart = lists.delimited();
      mergeList(listStart, lists.position());
    }
  }

  private void mergeList(int start, int end) {
    for (values.over(bytes, start, end); values.hasMore(); ) {
      int tag = values.tag();
      int runStart = values.position();
      if (tag == Tags.FIRST) {
        runStart = values.delimited();
      } else {
        values.skip(tag);
        if (!(kind == ListKind.INT64 && tag == UNPACKED_INT64)
            && !(kind == ListKind.FLOAT && tag == UNPACKED_FLOAT)) {
          continue;
        }
      }
      addRun(runStart, values.position());
    }
  }

  private void addRun(int start, int end) {
    if (kind == ListKind.BYTES) {
      count++;
    } else if (start == end) {
      return;
    } else if (kind == ListKind.INT64) {
      count += countVarints(start, end);
    } else if ((end - start) % Float.BYTES == 0) {
      count += (end - start) / Float.BYTES;
    } else {
      throw Tags.notAnExample("a list of floats ends inside a float");
    }
    runs.add(start, end);
  }

  private int countVarints(int start, int end) {
    if (bytes[end - 1] < 0) {
      throw Tags.notAnExample("a number is cut short or too long");
    }
    return Varints.count(bytes, start, end);
  }
}
