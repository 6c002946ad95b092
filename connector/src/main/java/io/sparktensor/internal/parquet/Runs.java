package io.sparktensor.internal.parquet;

import io.sparktensor.internal.protobuf.LittleEndian;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.io.ParquetDecodingException;

/**
 * Parquet's RLE encoding of levels and dictionary ids: runs of one value, between runs of values
 * that are packed into bits. The library's decoder gives single values, and hides the runs.
 */
final class Runs {
  private byte[] bytes;
  private int end;
  private final int width;
  private final int mask;

  /** Where the next run starts. */
  private int at;

  /** How many values the current run still has. */
  private long left;

  private boolean packed;
  private int repeated;
  private long bit;

  /** Reads what remains in a buffer on the heap, where each value has {@code width} bits. */
  Runs(ByteBuffer encoded, int width) {
    if (width > Integer.SIZE) {
      throw new ParquetDecodingException("a bit width is out of range");
    }
    this.bytes = encoded.array();
    this.at = encoded.arrayOffset() + encoded.position();
    this.end = at + encoded.remaining();
    this.width = width;
    this.mask = (int) ((1L << width) - 1);
    // Values of no bits are all 0, and writers differ in what they put for them.
    this.left = width == 0 ? Long.MAX_VALUE : 0;
  }

  int next() {
    int value = peek();
    left--;
    bit += width;
    return value;
  }

  int peek() {
    while (left == 0) {
      startRun();
    }
    return packed ? unpack() : repeated;
  }

  /** Passes up to {@code most} values as long as they are this one, and returns how many. */
  int skipWhile(int value, int most) {
    int count = 0;
    while (count < most && peek() == value) {
      int step = packed ? 1 : (int) Math.min(left, most - count);
      count += step;
      left -= step;
      bit += width;
    }
    return count;
  }

  /** Fills the start of an array with the next values, which are some thousands at most. */
  void read(int[] values, int count) {
    for (int from = 0, to; from < count; from = to) {
      int first = peek();
      to = from + (int) Math.min(left, count - from);
      left -= to - from;
      if (packed) {
        unpack(values, from, to);
      } else {
        Arrays.fill(values, from, to, first);
      }
    }
  }

  private void unpack(int[] values, int from, int to) {
    // A word has 57 bits from any bit on, which is two values of most widths.
    int paired = width <= 28 ? (to - from) & ~1 : 0;
    unpackPairs(bytes, bit, width, values, from, paired);
    bit += (long) width * paired;
    for (int i = from + paired; i < to; i++, bit += width) {
      values[i] = unpack();
    }
  }

  private static void unpackPairs(
      byte[] bytes, long firstBit, int width, int[] values, int from, int count) {
    int mask = (1 << width) - 1;
    int start = (int) (firstBit >>> 3);
    int bit = (int) firstBit & 7;
    for (int i = from; i < from + count; i += 2, bit += 2 * width) {
      long word = LittleEndian.getLong(bytes, start + (bit >>> 3)) >>> (bit & 7);
      values[i] = (int) word & mask;
      values[i + 1] = (int) (word >>> width) & mask;
    }
  }

  private int unpack() {
    return (int) (LittleEndian.getLong(bytes, (int) (bit >>> 3)) >>> (bit & 7)) & mask;
  }

  private void startRun() {
    long header = 0;
    for (int shift = 0, part = 0x80; part >= 0x80; shift += 7) {
      if (shift > Integer.SIZE) {
        throw new ParquetDecodingException("the length of a run is out of range");
      }
      part = nextByte();
      header |= (part & 0x7fL) << shift;
    }
    packed = (header & 1) == 1;
    if (packed) {
      // The last run may lack its padding.
      long length = Math.min((header >>> 1) * width, end - at);
      if (at + length > bytes.length - Long.BYTES) {
        leaveRoomForWords();
      }
      left = length * Byte.SIZE / width;
      bit = (long) at * Byte.SIZE;
      at += (int) length;
    } else {
      left = header >>> 1;
      repeated = 0;
      for (int shift = 0; shift < width; shift += Byte.SIZE) {
        repeated |= nextByte() << shift;
      }
    }
  }

  /** A packed value is read as a word, so the last runs of an array move to a longer one. */
  private void leaveRoomForWords() {
    bytes = Arrays.copyOfRange(bytes, at, end + Long.BYTES);
    end -= at;
    at = 0;
  }

  private int nextByte() {
    if (at == end) {
      throw new ParquetDecodingException("a page has too few levels or ids");
    }
    return bytes[at++] & 0xff;
  }
}
