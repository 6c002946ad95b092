package io.sparktensor.internal.protobuf;

/**
 * Runs of varints that wait to be copied to their place, which depends on their size. Writing them
 * twice is quicker than finding that size first.
 */
public final class PackedVarints {
  /** More would not stay in the cache, and a long row is not to be held twice. */
  private static final int MAX_VALUES = 32 << 10;

  private byte[] bytes = {};
  private int end;

  /** Drops the runs, and returns whether there is room for others of so many values in all. */
  public boolean restart(int values) {
    end = 0;
    if (values <= MAX_VALUES && bytes.length < (values + 1) * Varints.MAX_BYTES) {
      bytes = new byte[(Math.min(2 * values, MAX_VALUES) + 1) * Varints.MAX_BYTES];
    }
    return values <= MAX_VALUES;
  }

  /** Appends values {@code [from, to)}, and returns the new {@link #end}. */
  public int add(VarintRun run, int from, int to) {
    end = run.put(from, to, bytes, end);
    return end;
  }

  public int end() {
    return end;
  }

  public byte[] bytes() {
    return bytes;
  }
}
