package io.sparktensor.internal.parquet;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.sparktensor.internal.memory.Heap;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Set;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.jspecify.annotations.Nullable;

/** The values of a column chunk, page by page. They are moved as bits, and never converted. */
final class Numbers {
  private static final int CHUNK = 1024;

  private final PrimitiveTypeName type;
  private final int width;

  /** The dictionary's entries, of one word each or of two. */
  private final int[] dictionary;

  private final int[] ids = new int[CHUNK];
  private final int[] words = new int[2 * CHUNK];
  private final ByteBuffer lookedUp = ByteBuffer.allocate(CHUNK * Long.BYTES).order(LITTLE_ENDIAN);

  private ByteBuffer page = ByteBuffer.allocate(0);
  private @Nullable Runs pageIds;

  Numbers(PrimitiveTypeName type, @Nullable DictionaryPage entries) throws IOException {
    this.type = type;
    this.width =
        type == PrimitiveTypeName.INT32 || type == PrimitiveTypeName.FLOAT
            ? Integer.BYTES
            : Long.BYTES;
    this.dictionary = entries == null ? new int[0] : wordsOf(entries, width);
  }

  private static int[] wordsOf(DictionaryPage entries, int width) throws IOException {
    ByteBuffer bytes = PageBytes.of(entries.getBytes());
    int count = entries.getDictionarySize();
    if (count < 0 || count > bytes.remaining() / width) {
      throw new ParquetDecodingException("the dictionary has too few entries");
    }
    int[] words = Heap.ints(count * (width / Integer.BYTES));
    bytes.asIntBuffer().get(words);
    return words;
  }

  /** Whether these, which a chunk lists for its values and its levels, are all known here. */
  @SuppressWarnings("deprecation") // Writers list BIT_PACKED for levels that take no room.
  static boolean decodes(Set<Encoding> encodings) {
    return encodings.stream()
        .allMatch(
            one ->
                one.usesDictionary()
                    || one == Encoding.PLAIN
                    || one == Encoding.RLE
                    || one == Encoding.BIT_PACKED);
  }

  /** Goes on to a page, whose values remain in a buffer on the heap. */
  void startPage(Encoding encoding, ByteBuffer values) {
    if (encoding != Encoding.PLAIN && !encoding.usesDictionary()) {
      throw new ParquetDecodingException("the footer does not list the encoding " + encoding);
    }
    page = values;
    pageIds = null;
    if (encoding.usesDictionary() && values.hasRemaining()) {
      int bits = Byte.toUnsignedInt(values.get());
      pageIds = new Runs(values, bits);
    }
  }

  /** Appends the page's next values. */
  void read(int count, WritableColumnVector into) {
    if (pageIds == null) {
      if (count > page.remaining() / width) {
        throw new ParquetDecodingException("a page has too few values");
      }
      append(page.array(), page.arrayOffset() + page.position(), count, into);
      page.position(page.position() + count * width);
      return;
    }
    for (int left = count; left > 0; left -= CHUNK) {
      int some = Math.min(left, CHUNK);
      pageIds.read(ids, some);
      lookUp(some);
      lookedUp.asIntBuffer().put(words, 0, some * (width / Integer.BYTES));
      append(lookedUp.array(), 0, some, into);
    }
  }

  private void lookUp(int count) {
    if (width == Integer.BYTES) {
      for (int i = 0; i < count; i++) {
        words[i] = dictionary[checked(ids[i], dictionary.length)];
      }
    } else {
      for (int i = 0; i < count; i++) {
        int first = 2 * checked(ids[i], dictionary.length / 2);
        words[2 * i] = dictionary[first];
        words[2 * i + 1] = dictionary[first + 1];
      }
    }
  }

  private static int checked(int id, int entries) {
    if (id < 0 || id >= entries) {
      throw new ParquetDecodingException("an id is not in the dictionary");
    }
    return id;
  }

  /** Spark checks no bounds in these copies. */
  private void append(byte[] bytes, int start, int count, WritableColumnVector into) {
    int size = into.getElementsAppended();
    into.reserve(Math.addExact(size, count));
    switch (type) {
      case INT32 -> into.putInts(size, count, bytes, start);
      case INT64 -> into.putLongs(size, count, bytes, start);
      case FLOAT -> into.putFloats(size, count, bytes, start);
      case DOUBLE -> into.putDoubles(size, count, bytes, start);
      default -> throw new IllegalStateException("No numbers: " + type);
    }
    into.addElementsAppended(count);
  }
}
