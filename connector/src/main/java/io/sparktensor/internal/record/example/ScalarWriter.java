package io.sparktensor.internal.record.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sparktensor.internal.layout.ListKind;
import io.sparktensor.internal.protobuf.LittleEndian;
import io.sparktensor.internal.protobuf.Varints;
import io.sparktensor.internal.protobuf.WireWriter;
import io.sparktensor.internal.tensorproto.ShortScalars;
import io.sparktensor.internal.vector.Column;
import io.sparktensor.internal.vector.NestedColumn;
import io.sparktensor.tensor.DType;
import java.util.Arrays;
import java.util.function.Supplier;

/**
 * Writes a {@code Feature} of one value, which may be in a tensor. Where every length takes one
 * byte, as nearly all do, all that comes before the value is the same words with its length added.
 */
final class ScalarWriter implements RecordPart {
  /** An entry with its tag and its length, which takes one byte. */
  private static final int MAX_ENTRY = 2 + 0x7f;

  private final String key;
  private final Supplier<NestedColumn> source;
  private final RecordPart general;
  private final ListKind kind;

  /** The length of every value; 0 if they differ. */
  private final int width;

  /** The start of an empty value's tensor; 0 if values are in none. */
  private final long tensorHeader;

  /** The start of the entry of an empty value, up to the end of the key, and a word of zeros. */
  private final byte[] head;

  private final int headSize;

  /** The records that have a value, and the length of each one's. */
  private int[] present = {};

  private int[] lengths = {};
  private int count;
  private boolean small;

  /** Writes each value as the list that suits its type. */
  static ScalarWriter ofLists(String key, Supplier<NestedColumn> source, ListKind kind) {
    RecordPart general = new FeatureWriter(key, source, FeatureWriter.VALUES);
    return new ScalarWriter(
        key, source, general, kind, kind == ListKind.FLOAT ? Float.BYTES : 0, 0);
  }

  /** Writes what {@code general} would: each value as a tensor of the dtype that it has already. */
  static ScalarWriter ofTensors(
      String key, Supplier<NestedColumn> source, DType dtype, RecordPart general) {
    int width = dtype.isFixedWidth() ? dtype.byteWidth() : 0;
    return new ScalarWriter(
        key, source, general, ListKind.BYTES, width, ShortScalars.emptyHeader(dtype));
  }

  private ScalarWriter(
      String key,
      Supplier<NestedColumn> source,
      RecordPart general,
      ListKind kind,
      int width,
      long tensorHeader) {
    this.key = key;
    this.source = source;
    this.general = general;
    this.kind = kind;
    this.width = width;
    this.tensorHeader = tensorHeader;
    byte[] keyField = WireWriter.field(1, key.getBytes(UTF_8));
    headSize = 2 + keyField.length;
    head = new byte[headSize + Long.BYTES];
    head[0] = Tags.FIRST;
    head[1] = (byte) (keyField.length + Tags.SMALL_VALUE_HEADER + tensorHeaderSize());
    System.arraycopy(keyField, 0, head, 2, keyField.length);
  }

  private int tensorHeaderSize() {
    return tensorHeader == 0 ? 0 : ShortScalars.HEADER;
  }

  @Override
  public void measure(int records, long[] sizes) {
    NestedColumn column = source.get();
    if (present.length < records) {
      present = new int[records];
      lengths = new int[records];
    }
    count = column.rows().findPresent(present);
    int empty = headSize + Tags.SMALL_VALUE_HEADER + tensorHeaderSize();
    small = findLengths(column.values()) <= MAX_ENTRY - empty;
    if (!small) {
      general.measure(records, sizes);
      return;
    }
    for (int i = 0; i < count; i++) {
      sizes[present[i]] += empty + lengths[i];
    }
  }

  /** Returns the longest. */
  private int findLengths(Column column) {
    if (width > 0) {
      Arrays.fill(lengths, 0, count, width);
      return width;
    }
    int longest = 0;
    for (int i = 0; i < count; i++) {
      int record = present[i];
      lengths[i] =
          kind == ListKind.BYTES ? column.length(record) : Varints.size(column.getIntegral(record));
      longest = Math.max(longest, lengths[i]);
    }
    return longest;
  }

  @Override
  public void write(int records, byte[] out, int[] cursors) {
    if (!small) {
      general.write(records, out, cursors);
      return;
    }
    Column column = source.get().values();
    long firstWord = LittleEndian.getLong(head, 0);
    for (int i = 0; i < count; i++) {
      int record = present[i];
      int length = lengths[i];
      int at = cursors[record];
      LittleEndian.putLong(out, at, firstWord + (length << Byte.SIZE));
      for (int done = Long.BYTES; done < headSize; done += Long.BYTES) {
        LittleEndian.putLong(out, at + done, LittleEndian.getLong(head, done));
      }
      at += headSize;
      LittleEndian.putLong(out, at, Tags.smallValueHeader(kind, tensorHeaderSize() + length));
      at += Tags.SMALL_VALUE_HEADER;
      if (tensorHeader != 0) {
        LittleEndian.putLong(out, at, ShortScalars.header(tensorHeader, length));
        at += ShortScalars.HEADER;
      }
      if (width > 0) {
        LittleEndian.putLong(out, at, column.getIntegral(record));
      } else if (kind == ListKind.BYTES) {
        column.copyWideTo(record, out, at);
      } else {
        Varints.putWide(out, at, column.getIntegral(record));
      }
      cursors[record] = at + length;
    }
  }

  @Override
  public Share largestShare(int record) {
    int index = Arrays.binarySearch(present, 0, count, record);
    return new Share(key, index < 0 ? 0 : lengths[index]);
  }
}
