package io.sparktensor.internal.record.example;

import java.util.Comparator;
import java.util.List;

/** Writes one part of every record in a batch. */
public interface RecordPart {
  /** Adds the part's size to that of each record. */
  void measure(int records, long[] sizes);

  /**
   * Writes what was measured at each record's cursor, and advances it. May overwrite up to eight
   * bytes after that, so parts must be written in their order.
   */
  void write(int records, byte[] out, int[] cursors);

  /** The column that takes the most of a measured record. */
  Share largestShare(int record);

  /** About how many bytes of a record a column takes. */
  record Share(String column, long bytes) {
    public static Share largest(List<? extends RecordPart> parts, int record) {
      return parts.stream()
          .map(part -> part.largestShare(record))
          .max(Comparator.comparingLong(Share::bytes))
          .orElse(new Share("", 0));
    }
  }
}
