package io.sparktensor.internal.parquet;

import io.sparktensor.internal.memory.Heap;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/**
 * Parquet's codecs, but for Snappy, which Spark writes by default. Parquet copies such a page three
 * times, through Hadoop's streams and into new arrays. Here a page goes straight into one array for
 * each column chunk, and so holds until the chunk's next page is read.
 */
record SnappyPages(CompressionCodecFactory parquets) implements CompressionCodecFactory {
  @Override
  public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
    BytesInputDecompressor general = parquets.getDecompressor(codec);
    return codec == CompressionCodecName.SNAPPY ? new OfChunk(general) : general;
  }

  @Override
  public BytesInputCompressor getCompressor(CompressionCodecName codec) {
    return parquets.getCompressor(codec);
  }

  @Override
  public void release() {
    parquets.release();
  }

  private static final class OfChunk implements BytesInputDecompressor {
    /** Snappy takes three bytes to repeat 64. */
    private static final int MAX_RATIO = 22;

    private final BytesInputDecompressor general;
    private byte[] page = {};

    OfChunk(BytesInputDecompressor general) {
      this.general = general;
    }

    @Override
    public BytesInput decompress(BytesInput compressed, int size) throws IOException {
      ByteBuffer in = PageBytes.of(compressed);
      int start = in.arrayOffset() + in.position();
      // Snappy writes as many bytes as its input says, whatever room there is.
      if (size <= 0
          || size / MAX_RATIO > in.remaining()
          || Snappy.uncompressedLength(in.array(), start, in.remaining()) != size) {
        return general.decompress(BytesInput.from(in), size);
      } else if (size > page.length) {
        page = Heap.bytes(size);
      }
      Snappy.uncompress(in.array(), start, in.remaining(), page, 0);
      return BytesInput.from(page, 0, size);
    }

    @Override
    public void decompress(ByteBuffer in, int length, ByteBuffer out, int size) throws IOException {
      general.decompress(in, length, out, size);
    }

    @Override
    public void release() {}
  }
}
