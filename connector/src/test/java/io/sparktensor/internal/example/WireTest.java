package io.sparktensor.internal.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.CodedOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** The word-at-a-time varint code, against protobuf's own. */
class WireTest {
  @Property(tries = 2000, seed = "1")
  void varintsAgreeWithProtobuf(
      @ForAll long bits,
      @ForAll @IntRange(max = 63) int shift,
      @ForAll @IntRange(max = 9) int bytesAfter)
      throws IOException {
    long value = bits >>> shift;
    int size = Wire.varintSize(value);
    byte[] expected = new byte[size + bytesAfter];
    Arrays.fill(expected, (byte) -1);
    CodedOutputStream.newInstance(expected).writeUInt64NoTag(value);
    byte[] written = new byte[16];
    long[] read = new long[2];

    assertThat(Wire.putVarintWide(written, 0, value)).isEqualTo(size);
    assertThat(Arrays.copyOf(written, size)).isEqualTo(Arrays.copyOf(expected, size));
    assertThat(new Cursor().over(expected, 0, size).varints(read, 0)).isOne();
    assertThat(read[0]).isEqualTo(value);
  }

  @Property(tries = 100, seed = "2")
  void keysOfAnyLengthKeepTheirOwnSlots(@ForAll long seed) {
    Random random = new Random(seed);
    List<String> seen = new ArrayList<>();
    KeyTable table =
        new KeyTable(
            key -> {
              assertThat(seen).doesNotContain(key);
              seen.add(key);
              return seen.size() - 1;
            });

    for (int i = 0; i < 400; i++) {
      byte[] bytes = new byte[random.nextInt(20)];
      for (int at = 0; at < bytes.length; at++) {
        bytes[at] = (byte) (random.nextInt(8) == 0 ? 'a' : 0);
      }
      int end = random.nextInt(bytes.length + 1);
      int slot = table.slotOf(bytes, 0, end);
      assertThat(seen.get(slot)).isEqualTo(new String(bytes, 0, end, UTF_8));
    }
  }
}
