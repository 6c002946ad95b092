package io.sparktensor.internal.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;

/** Pages that Spark's writer never makes: empty ones, ones that end within a row, damaged ones. */
class ArrayChunkTest {
  private static final long[] DICTIONARY = LongStream.range(0, 37).map(i -> -i << 30).toArray();

  /** The value is the dictionary's at {@code id}, or none for -1. */
  private record Entry(int repetition, int definition, int id) {}

  @Property(tries = 500, seed = "1")
  void pagesMayEndAnywhere(
      @ForAll long seed, @ForAll boolean nullArrays, @ForAll boolean nullElements)
      throws IOException {
    Random random = new Random(seed);
    int empty = nullArrays ? 1 : 0;
    List<List<Long>> rows = new ArrayList<>();
    List<Entry> entries = new ArrayList<>();
    for (int row = 0; row < 30; row++) {
      int length = random.nextInt(empty == 0 ? 0 : -1, random.nextInt(9) == 0 ? 2500 : 4);
      rows.add(length < 0 ? null : new ArrayList<>());
      if (length <= 0) {
        entries.add(new Entry(0, empty + length, -1));
      }
      for (int i = 0; i < length; i++) {
        int id = random.nextInt(nullElements ? -1 : 0, DICTIONARY.length);
        entries.add(new Entry(Math.min(i, 1), empty + (nullElements && id >= 0 ? 2 : 1), id));
        rows.get(row).add(id < 0 ? null : DICTIONARY[id]);
      }
    }
    ColumnDescriptor column = column(nullArrays, nullElements);
    List<DataPage> pages = new ArrayList<>();
    for (int from = 0, to; from < entries.size(); from = to) {
      to = Math.min(entries.size(), from + random.nextInt(random.nextBoolean() ? 3 : 3000));
      pages.add(page(column, entries.subList(from, to), random.nextBoolean(), bytes -> bytes));
    }

    ArrayChunk chunk = chunk(column, pages);
    int first = random.nextInt(rows.size());
    assertThat(read(chunk, first)).isEqualTo(rows.subList(0, first));
    assertThat(read(chunk, rows.size() - first)).isEqualTo(rows.subList(first, rows.size()));
    assertThatThrownBy(() -> read(chunk, 1)).hasMessageContaining("a row is missing");
  }

  /** Values have no checksum, so a change may pass; but nothing is read from outside the page. */
  @Property(tries = 3000, seed = "1")
  void damageGivesNoOtherError(@ForAll long seed, @ForAll boolean byDictionary) throws IOException {
    Random random = new Random(seed);
    ColumnDescriptor column = column(true, true);
    List<Entry> entries =
        IntStream.range(0, 24)
            .mapToObj(i -> new Entry(i % 12 == 0 ? 0 : 1, i == 2 ? 2 : 3, i == 2 ? -1 : i))
            .toList();
    int cut = random.nextInt(3) == 0 ? random.nextInt(8, 20) : 0;
    DataPage page =
        page(
            column,
            entries,
            byDictionary,
            bytes -> {
              if (cut == 0) {
                bytes[random.nextInt(Math.min(bytes.length, 40))] = (byte) random.nextInt();
              }
              return Arrays.copyOf(bytes, bytes.length - cut);
            });

    Throwable failure = catchThrowable(() -> read(chunk(column, List.of(page)), 2));
    if (failure != null || cut > 0) {
      assertThat(failure).isInstanceOf(ParquetDecodingException.class);
    }
  }

  @Test
  void levelsThatMeanNothingAreRefused() {
    assertRefused("has no start", new Entry(1, 3, 0));
    assertRefused("has no start", new Entry(0, 1, -1), new Entry(1, 3, 0));
    assertRefused("the level of something else", new Entry(0, 3, 0), new Entry(1, 1, -1));
    assertRefused("not in the dictionary", new Entry(0, 3, DICTIONARY.length));
  }

  private static void assertRefused(String why, Entry... entries) {
    ColumnDescriptor column = column(true, true);
    assertThatThrownBy(
            () -> read(chunk(column, List.of(page(column, List.of(entries), true, b -> b))), 2))
        .hasMessageContaining(why);
  }

  private static ColumnDescriptor column(boolean nullArrays, boolean nullElements) {
    return MessageTypeParser.parseMessageType(
            "message m { %s group xs (LIST) { repeated group list { %s int64 element; } } }"
                .formatted(
                    nullArrays ? "optional" : "required", nullElements ? "optional" : "required"))
        .getColumns()
        .get(0);
  }

  private static DataPage page(
      ColumnDescriptor column,
      List<Entry> entries,
      boolean byDictionary,
      UnaryOperator<byte[]> change)
      throws IOException {
    byte[] repetitions = RunsTest.encode(entries.stream().mapToInt(Entry::repetition).toArray(), 1);
    byte[] definitions =
        RunsTest.encode(
            entries.stream().mapToInt(Entry::definition).toArray(),
            BytesUtils.getWidthFromMaxInt(column.getMaxDefinitionLevel()));
    int[] ids = entries.stream().mapToInt(Entry::id).filter(id -> id >= 0).toArray();
    byte[] bytes =
        change.apply(
            BytesInput.concat(
                    BytesInput.fromInt(repetitions.length),
                    BytesInput.from(repetitions),
                    BytesInput.fromInt(definitions.length),
                    BytesInput.from(definitions),
                    byDictionary && ids.length > 0
                        ? BytesInput.concat(
                            BytesInput.from(new byte[] {6}),
                            BytesInput.from(RunsTest.encode(ids, 6)))
                        : plain(IntStream.of(ids).mapToLong(id -> DICTIONARY[id]).toArray()))
                .toByteArray());
    // As in a reused array, other bytes follow the page.
    return new DataPageV1(
        BytesInput.from(Arrays.copyOf(bytes, bytes.length + 64), 0, bytes.length),
        entries.size(),
        bytes.length,
        null,
        Encoding.RLE,
        Encoding.RLE,
        byDictionary ? Encoding.RLE_DICTIONARY : Encoding.PLAIN);
  }

  private static BytesInput plain(long[] values) {
    ByteBuffer bytes = ByteBuffer.allocate(8 * values.length).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asLongBuffer().put(values);
    return BytesInput.from(bytes.array());
  }

  private static ArrayChunk chunk(ColumnDescriptor column, List<DataPage> pages)
      throws IOException {
    Iterator<DataPage> rest = pages.iterator();
    return new ArrayChunk(
        column,
        new PageReader() {
          @Override
          public DictionaryPage readDictionaryPage() {
            return new DictionaryPage(plain(DICTIONARY), DICTIONARY.length, Encoding.PLAIN);
          }

          @Override
          public long getTotalValueCount() {
            return pages.stream().mapToLong(DataPage::getValueCount).sum();
          }

          @Override
          public DataPage readPage() {
            return rest.hasNext() ? rest.next() : null;
          }
        });
  }

  private static List<List<Object>> read(ArrayChunk chunk, int rows) throws IOException {
    try (var arrays = new OnHeapColumnVector(1, DataTypes.createArrayType(DataTypes.LongType))) {
      chunk.read(rows, arrays);
      return IntStream.range(0, rows)
          .mapToObj(
              row -> arrays.isNullAt(row) ? null : Arrays.asList(arrays.getArray(row).array()))
          .toList();
    }
  }
}
