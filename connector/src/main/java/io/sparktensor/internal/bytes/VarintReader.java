package io.sparktensor.internal.bytes;

/** Reads varints that lie end to end in a slice, many at a time. It can be used again. */
public final class VarintReader {
  /** What {@link #read} returns for a varint that passes ten bytes, or the end of the slice. */
  public static final int MALFORMED = -1;

  private byte[] bytes = new byte[0];
  private int at;
  private int end;

  public VarintReader over(byte[] newBytes, int newStart, int newEnd) {
    bytes = newBytes;
    at = newStart;
    end = newEnd;
    return this;
  }

  public boolean hasMore() {
    return at < end;
  }

  /** Fills {@code values} from index {@code from}, until either ends; returns the next index. */
  public int read(long[] values, int from) {
    int count = readPairs(values, from);
    while (at < end && count < values.length) {
      if (!readOne(values, count)) {
        return MALFORMED;
      }
      count = readPairs(values, count + 1);
    }
    return count;
  }

  /** Takes two values from each word, for as long as words hold two. */
  private int readPairs(long[] values, int from) {
    byte[] in = bytes;
    int count = from;
    int position = at;
    while (position <= end - Long.BYTES && count < values.length - 1) {
      long word = LittleEndian.getLong(in, position);
      long stops = Varints.stops(word);
      long laterStops = stops & (stops - 1);
      if (laterStops == 0) {
        break;
      }
      long both = Varints.gather(word, laterStops);
      int firstBits = 7 * Varints.sizeUpTo(stops);
      values[count++] = both & ((1L << firstBits) - 1);
      values[count++] = both >>> firstBits;
      position += Varints.sizeUpTo(laterStops);
    }
    at = position;
    return count;
  }

  private boolean readOne(long[] values, int index) {
    long word = at <= bytes.length - Long.BYTES ? LittleEndian.getLong(bytes, at) : -1;
    long stops = Varints.stops(word);
    if (stops != 0 && Varints.sizeUpTo(stops) <= end - at) {
      at += Varints.sizeUpTo(stops);
      values[index] = Varints.gather(word, stops);
      return true;
    }
    long value = 0;
    for (int shift = 0; shift < Long.SIZE && at < end; shift += 7) {
      byte next = bytes[at++];
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        values[index] = value;
        return true;
      }
    }
    return false;
  }
}
