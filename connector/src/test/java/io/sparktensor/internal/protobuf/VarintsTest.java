package io.sparktensor.internal.protobuf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.CodedOutputStream;
import java.io.IOException;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/** The loops that write and read many varints at a time, against protobuf's own. */
class VarintsTest {
  /** Each width of values takes another path, and so does the end of the array. */
  @Property(tries = 1500, seed = "1")
  void agreesWithProtobuf(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 64) int bits,
      @ForAll @IntRange(min = 1, max = 600) int count,
      @ForAll @IntRange(max = 80) int bytesAfter,
      @ForAll @IntRange(min = 1, max = 40) int readAtOnce)
      throws IOException {
    Random random = new Random(seed);
    long[] values =
        LongStream.generate(() -> random.nextLong() >>> (63 - random.nextInt(bits)))
            .limit(count)
            .toArray();
    int size = Arrays.stream(values).mapToInt(CodedOutputStream::computeUInt64SizeNoTag).sum();
    byte[] expected = new byte[size + bytesAfter];
    random.nextBytes(expected);
    CodedOutputStream protobuf = CodedOutputStream.newInstance(expected);
    for (long value : values) {
      protobuf.writeUInt64NoTag(value);
    }
    VarintRun run =
        new VarintRun() {
          @Override
          protected long get(int index) {
            return values[index - 1];
          }

          @Override
          protected IntBuffer asInts() {
            return null;
          }
        };
    byte[] written = new byte[expected.length];

    assertThat(run.size(1, count + 1)).isEqualTo(size);
    assertThat(run.put(1, count + 1, written, 0)).isEqualTo(size);
    assertThat(Arrays.copyOf(written, size)).isEqualTo(Arrays.copyOf(expected, size));
    assertThat(Varints.count(expected, 0, size)).isEqualTo(count);
    assertThat(read(reader().over(expected, 0, size), readAtOnce)).isEqualTo(values);
  }

  @Test
  void aVarintOfElevenBytesOrWithNoEndIsMalformed() {
    byte[] bytes = new byte[24];
    Arrays.fill(bytes, 2, 12, (byte) -1);

    for (int end = 3; end <= bytes.length; end++) {
      WireReader reader = reader().over(bytes, 0, end);
      assertThatThrownBy(() -> reader.varints(new long[30], 0))
          .hasMessage("a number is cut short or too long");
    }
  }

  @Test
  void smallValuesAreTakenInBlocksUpToTheFirstLargeOne() {
    byte[] bytes = new byte[400];
    Varints.put(bytes, 130, 1 << 28);

    assertThat(reader().over(bytes, 0, 300).smallVarints(new int[300])).isEqualTo(128);
  }

  private static WireReader reader() {
    return new WireReader(IllegalStateException::new);
  }

  private static long[] read(WireReader reader, int atOnce) {
    LongStream.Builder values = LongStream.builder();
    int[] small = new int[WireReader.BLOCK + atOnce];
    for (int count; atOnce % 4 > 0 && (count = reader.smallVarints(small)) > 0; ) {
      Arrays.stream(small, 0, count).forEach(values::add);
    }
    long[] some = new long[atOnce];
    while (reader.hasMore()) {
      Arrays.stream(some, 0, reader.varints(some, 0)).forEach(values);
    }
    return values.build().toArray();
  }
}
