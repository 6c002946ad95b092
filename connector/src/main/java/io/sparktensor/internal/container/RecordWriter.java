package io.sparktensor.internal.container;

import io.sparktensor.internal.protobuf.LittleEndian;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes records to a file: frames them, gathers them in blocks, and ends with the index. */
public final class RecordWriter implements Closeable {
  /** A block ends with the record that takes it past this many uncompressed bytes. */
  private static final int BLOCK_BYTES = 1 << 20;

  private final RecordSink sink;
  private final int blockBytes;
  private final Framing framing = new Framing();
  private final Index index = new Index();
  private long dataOffset;
  private long blockEnd;
  private long rows;

  /**
   * Takes over the stream.
   *
   * @param compression with {@code OTHER}, the stream compresses
   * @param level null for what suits each block
   */
  public RecordWriter(OutputStream out, Compression compression, @Nullable Integer level) {
    this(out, compression, level, BLOCK_BYTES);
  }

  RecordWriter(OutputStream out, Compression compression, @Nullable Integer level, int blockBytes) {
    this.sink =
        compression == Compression.GZIP || compression == Compression.ZLIB
            ? new DeflatingSink(out, Wrapper.of(compression), level)
            : new RecordSink(out);
    this.blockBytes = blockBytes;
  }

  /** Writes records that are not the file's last, unless it is to have no index. */
  public void write(Records records) throws IOException {
    records.writeTo(sink, begin(records), records.length());
    dataOffset += records.length();
  }

  /** Completes the file. Without this call or the other, a compressed file reads as cut short. */
  public void finish() throws IOException {
    sink.finish(new byte[0]);
  }

  /**
   * Writes the last records, which are protobuf messages, and completes the file with its index. If
   * that would take the last record past the limit, the file has none.
   */
  public void finishWithIndex(Records records, int maxRecordBytes) throws IOException {
    int from = begin(records);
    int last = records.count() - 1;
    if (last < 0 || !index.fitsIn(maxRecordBytes - records.size(last))) {
      records.writeTo(sink, from, records.length());
      finish();
      return;
    }
    byte[] field = index.fieldHeader();
    int start = records.start(last);
    int size = records.size(last);
    framing.putHeader(
        records.bytes(), start - Framing.HEADER, size + field.length + index.length());
    records.writeTo(sink, from, start + size);
    sink.write(field, 0, field.length);
    byte[] value = index.value(sink.flush(), dataOffset + start + size + field.length, rows);

    int payload = records.checksum(last);
    for (byte[] part : List.of(field, value)) {
      payload = Checksums.concat(payload, Checksums.of(part, 0, part.length), part.length);
    }
    byte[] tail = Arrays.copyOf(value, value.length + Integer.BYTES);
    LittleEndian.putInt(tail, value.length, Framing.mask(payload));
    sink.finish(tail);
  }

  /** Frames the records, and writes those before the last block; returns where the rest start. */
  private int begin(Records records) throws IOException {
    byte[] bytes = records.bytes();
    int written = 0;
    for (int record = 0; record < records.count(); record++) {
      int frame = records.start(record) - Framing.HEADER;
      int size = records.size(record);
      framing.putHeader(bytes, frame, size);
      LittleEndian.putInt(
          bytes, records.start(record) + size, Framing.mask(records.checksum(record)));
      if (dataOffset + frame >= blockEnd) {
        records.writeTo(sink, written, frame);
        written = frame;
        index.addBlock(sink.startBlock(), dataOffset + frame, rows);
        blockEnd = dataOffset + frame + blockBytes;
      }
      rows += records.rowsInEach();
    }
    return written;
  }

  @Override
  public void close() throws IOException {
    sink.close();
  }
}
