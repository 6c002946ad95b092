package io.sparktensor.internal.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;

/**
 * The arrays of one column in one row group. Spark stores two levels for each element and then
 * walks them; here an array costs a few steps whatever its length, since its levels are runs.
 *
 * <p>A page has an entry for each element, and one for each array that is null or empty. An entry
 * whose repetition level is 0 starts a row. Its definition level tells those four kinds apart.
 */
final class ArrayChunk {
  private final PageReader pages;
  private final Numbers values;
  private final int valueLevel;
  private final int emptyLevel;

  private Runs repetitions = new Runs(ByteBuffer.allocate(0), 1);
  private Runs definitions = repetitions;

  /** The page's entries that belong to no row yet. */
  private int entries;

  /** Values that are in rows but not yet in the vector, so that short arrays are read together. */
  private int waiting;

  ArrayChunk(ColumnDescriptor column, PageReader pages) throws IOException {
    this.pages = pages;
    this.values =
        new Numbers(column.getPrimitiveType().getPrimitiveTypeName(), pages.readDictionaryPage());
    this.valueLevel = column.getMaxDefinitionLevel();
    this.emptyLevel =
        valueLevel - (column.getPrimitiveType().isRepetition(Repetition.OPTIONAL) ? 2 : 1);
  }

  /** Appends the next rows. */
  void read(int rows, WritableColumnVector arrays) throws IOException {
    WritableColumnVector elements = arrays.arrayData();
    int first = arrays.getElementsAppended();
    arrays.reserve(first + rows);
    for (int row = first; row < first + rows; row++) {
      if (!hasEntries(elements) || repetitions.next() != 0) {
        throw new ParquetDecodingException("a row is missing, or has no start");
      }
      entries--;
      int start = elements.getElementsAppended() + waiting;
      if (definitions.peek() > emptyLevel) {
        addElements(1, elements);
        addRestOfRow(elements);
      } else if (definitions.next() < emptyLevel) {
        arrays.putNull(row);
      }
      arrays.putArray(row, start, elements.getElementsAppended() + waiting - start);
    }
    readWaiting(elements);
    arrays.addElementsAppended(rows);
  }

  /** A row may go on in the next page. */
  private void addRestOfRow(WritableColumnVector elements) throws IOException {
    while (hasEntries(elements)) {
      int count = repetitions.skipWhile(1, entries);
      entries -= count;
      addElements(count, elements);
      if (entries > 0) {
        return;
      }
    }
  }

  private void addElements(int count, WritableColumnVector elements) {
    for (int left = count; left > 0; left--) {
      int present = definitions.skipWhile(valueLevel, left);
      waiting += present;
      left -= present;
      if (left > 0) {
        if (definitions.next() != emptyLevel + 1) {
          throw new ParquetDecodingException("an element has the level of something else");
        }
        readWaiting(elements);
        elements.appendNull();
      }
    }
  }

  private void readWaiting(WritableColumnVector elements) {
    values.read(waiting, elements);
    waiting = 0;
  }

  private boolean hasEntries(WritableColumnVector elements) throws IOException {
    while (entries <= 0) {
      readWaiting(elements);
      DataPage page = pages.readPage();
      if (page == null) {
        return false;
      }
      entries = page.getValueCount();
      if (page instanceof DataPageV1 first) {
        start(first);
      } else {
        start((DataPageV2) page);
      }
    }
    return true;
  }

  private void start(DataPageV1 page) throws IOException {
    ByteBuffer bytes = PageBytes.of(page.getBytes());
    if (entries > 0) {
      repetitions = new Runs(takeLevels(bytes, page.getRlEncoding()), 1);
      definitions = new Runs(takeLevels(bytes, page.getDlEncoding()), definitionBits());
      values.startPage(page.getValueEncoding(), bytes);
    }
  }

  /** In a page of this version, levels have their length before them. */
  private static ByteBuffer takeLevels(ByteBuffer bytes, Encoding encoding) {
    if (encoding != Encoding.RLE) {
      throw new ParquetDecodingException("its levels have the encoding " + encoding);
    }
    int length = bytes.remaining() < Integer.BYTES ? -1 : bytes.getInt();
    if (length < 0 || length > bytes.remaining()) {
      throw new ParquetDecodingException("the levels do not fit in their page");
    }
    ByteBuffer levels = bytes.slice(bytes.position(), length);
    bytes.position(bytes.position() + length);
    return levels;
  }

  private void start(DataPageV2 page) throws IOException {
    repetitions = new Runs(PageBytes.of(page.getRepetitionLevels()), 1);
    definitions = new Runs(PageBytes.of(page.getDefinitionLevels()), definitionBits());
    values.startPage(page.getDataEncoding(), PageBytes.of(page.getData()));
  }

  private int definitionBits() {
    return BytesUtils.getWidthFromMaxInt(valueLevel);
  }
}
