package io.sparktensor.internal.container;

import java.util.Arrays;

/**
 * Room for records, with gaps between them for their frames, so that they go to a file with no
 * further copy. A codec says how long each is, and fills them in. It is used again and again.
 */
public final class Records {
  /** How many bytes after a record may be overwritten, which lets a codec store whole words. */
  public static final int SLACK = Long.BYTES;

  /** The most bytes in one record. */
  public static final int MAX_SIZE = Framing.MAX_PAYLOAD - SLACK;

  private byte[] bytes = new byte[0];

  /** Where each record starts, and where one more would. */
  private int[] starts = {Framing.HEADER};

  private int count;
  private int rowsInEach;

  /** Drops the records, and starts on others that hold so many rows each. */
  public void clear(int rows) {
    count = 0;
    rowsInEach = rows;
  }

  /** Adds a record of this size, or returns false if the records would not fit in one array. */
  public boolean add(long size) {
    long next = starts[count] + size + Framing.OVERHEAD;
    if (next > Framing.MAX_PAYLOAD) {
      return false;
    } else if (++count == starts.length) {
      starts = Arrays.copyOf(starts, 2 * count);
    }
    starts[count] = (int) next;
    return true;
  }

  /** The array that they are in. Ask for it once all have been added. */
  public byte[] bytes() {
    long length = length();
    if (bytes.length < length + SLACK) {
      bytes = new byte[(int) (Math.min(length + length / 8, Framing.MAX_PAYLOAD) + SLACK)];
    }
    return bytes;
  }

  public int count() {
    return count;
  }

  public int start(int record) {
    return starts[record];
  }

  public int size(int record) {
    return starts[record + 1] - starts[record] - Framing.OVERHEAD;
  }

  int rowsInEach() {
    return rowsInEach;
  }

  /** The bytes of all records, with their frames. */
  int length() {
    return starts[count] - Framing.HEADER;
  }
}
