package io.sparktensor.internal.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.io.ParquetDecodingException;
import org.junit.jupiter.api.Test;

/** The decoder of runs, against Parquet's own encoder. */
class RunsTest {
  static byte[] encode(int[] values, int width) throws IOException {
    var encoder =
        new RunLengthBitPackingHybridEncoder(width, 64, 1 << 16, new HeapByteBufferAllocator());
    for (int value : values) {
      encoder.writeInt(value);
    }
    return encoder.toBytes().toByteArray();
  }

  @Property(tries = 1000, seed = "1")
  void everyWayOfReadingGivesWhatWasEncoded(
      @ForAll long seed,
      @ForAll @IntRange(max = 32) int width,
      @ForAll @IntRange(min = 1, max = 1500) int count,
      @ForAll @IntRange(max = 12) int bytesAround)
      throws IOException {
    Random random = new Random(seed);
    int changeOneIn = 1 << random.nextInt(7);
    int[] values = new int[count];
    for (int i = 0; i < count; i++) {
      boolean repeats = i > 0 && random.nextInt(changeOneIn) > 0;
      values[i] = repeats ? values[i - 1] : (int) random.nextLong(1L << width);
    }
    byte[] encoded = encode(values, width);
    byte[] page = new byte[encoded.length + 2 * bytesAround];
    random.nextBytes(page);
    ByteBuffer buffer = ByteBuffer.wrap(page).slice(bytesAround, encoded.length).put(0, encoded);

    Runs runs = new Runs(buffer, width);
    for (int at = 0; at < count; ) {
      int most = 1 + random.nextInt(Math.min(count - at, 700));
      int way = random.nextInt(3);
      if (way == 0) {
        assertThat(runs.next()).isEqualTo(values[at++]);
      } else if (way == 1) {
        int value = values[at];
        long same = Arrays.stream(values, at, at + most).takeWhile(next -> next == value).count();
        assertThat(runs.skipWhile(~value, most)).isZero();
        assertThat(runs.skipWhile(value, most)).isEqualTo(same);
        at += (int) same;
      } else {
        int[] read = new int[most];
        runs.read(read, most);
        assertThat(read).isEqualTo(Arrays.copyOfRange(values, at, at + most));
        at += most;
      }
    }
  }

  @Test
  void aLastRunWithoutPaddingGivesItsValuesAndNoMore() {
    Runs runs = new Runs(ByteBuffer.wrap(new byte[] {3, 7, 9, 1, 1, 1}, 0, 3), 8);

    assertThat(new int[] {runs.next(), runs.next()}).containsExactly(7, 9);
    assertThatThrownBy(runs::next).isInstanceOf(ParquetDecodingException.class);
  }

  @Test
  void valuesOfNoBitsNeedNoBytes() {
    assertThat(new Runs(ByteBuffer.allocate(0), 0).skipWhile(0, 5000)).isEqualTo(5000);
  }
}
