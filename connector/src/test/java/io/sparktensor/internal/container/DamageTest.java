package io.sparktensor.internal.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.internal.container.Payloads.Marked;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class DamageTest {
  /** The first has a length whose first two bytes are also zlib's magic. */
  private static final List<byte[]> PAYLOADS = randomPayloads(0x178, 0, 33, 90, 1, 250);

  private static final List<String> ALL = Payloads.hex(PAYLOADS);
  private static final byte[] PLAIN = Frames.of(PAYLOADS);
  private static final byte[] FIRST_MEMBER = Frames.gzip(Frames.of(PAYLOADS.subList(0, 3)));

  enum Format {
    PLAIN(DamageTest.PLAIN),
    OUR_GZIP(Marked.GZIP.of(PAYLOADS, 100, null)),
    OUR_ZLIB(Marked.ZLIB.of(PAYLOADS, 100, null)),
    FORMAT_1_GZIP(Marked.FORMAT_1_GZIP.of(PAYLOADS, 100, null)),
    OTHER_GZIP(Frames.concat(FIRST_MEMBER, Frames.gzip(Frames.of(PAYLOADS.subList(3, 6))))),
    ZLIB(Frames.zlib(DamageTest.PLAIN));

    private final String hex;

    Format(byte[] bytes) {
      this.hex = HexFormat.of().formatHex(bytes);
    }

    byte[] bytes() {
      return HexFormat.of().parseHex(hex);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCutFileFailsUnlessTheCutIsBetweenRecordsOrUnmarkedMembers(Format format) {
    byte[] whole = format.bytes();
    List<Integer> passed = new ArrayList<>();
    for (int length = 1; length < whole.length; length++) {
      byte[] file = Arrays.copyOf(whole, length);
      List<String> kept = read(file, true);
      assertThat(kept).isEqualTo(ALL.subList(0, kept.size()));
      if (readsOrFailsClearly(file, kept)) {
        passed.add(length);
      }
    }

    assertThat(passed)
        .isEqualTo(
            switch (format) {
              case PLAIN -> IntStream.range(1, ALL.size()).mapToObj(DamageTest::offsetOf).toList();
              case OTHER_GZIP -> List.of(FIRST_MEMBER.length);
              case OUR_GZIP, OUR_ZLIB, FORMAT_1_GZIP, ZLIB -> List.of();
            });
  }

  @ParameterizedTest
  @EnumSource
  void aFlippedBitGivesTheRightRecordsOrAnError(Format format) {
    for (int bit = 0; bit < 8 * format.bytes().length; bit++) {
      byte[] file = flip(format.bytes(), bit);
      boolean passed = readsOrFailsClearly(file, ALL);
      assertThat(passed && format == Format.PLAIN).isFalse();
      List<String> kept = read(file, true);
      assertThat(kept).isEqualTo(ALL.stream().filter(kept::contains).toList());
    }
  }

  @Test
  void aLenientReadOfAPlainFileLosesOnlyTheDamagedRecord() {
    for (int record = 0; record < ALL.size(); record++) {
      List<String> others = new ArrayList<>(ALL);
      others.remove(record);
      for (int bit = 8 * offsetOf(record); bit < 8 * offsetOf(record + 1); bit++) {
        byte[] file = flip(PLAIN, bit);
        assertThat(read(file, true)).as("bit %d", bit).isEqualTo(others);
        assertThatThrownBy(() -> read(file, false))
            .hasMessageContaining("at byte " + offsetOf(record) + " of");
      }
    }
  }

  @Test
  void aLenientReadFindsTheRecordsAfterMissingBytes() {
    byte[] file =
        Frames.concat(
            Arrays.copyOf(PLAIN, 100), Arrays.copyOfRange(PLAIN, offsetOf(1), PLAIN.length));

    assertThat(read(file, true)).isEqualTo(ALL.subList(1, ALL.size()));
  }

  @ParameterizedTest
  @CsvSource({"OUR_GZIP, 210", "OUR_GZIP, 20", "OUR_ZLIB, 202", "FORMAT_1_GZIP, 37"})
  void aLenientReadOfWhatWeCompressedGoesOnAtTheNextMark(Format format, int damageAt) {
    byte[] file = format.bytes();
    Arrays.fill(file, damageAt, damageAt + 23, (byte) -1);
    assertThat(read(file, true)).isEqualTo(ALL.subList(1, ALL.size()));
  }

  @Test
  void aMissingMemberOfFormat1IsAnError() {
    byte[] whole = Marked.FORMAT_1_GZIP.of(PAYLOADS, 1, null);
    int endMarker = Marked.FORMAT_1_GZIP.of(List.of(), 1, null).length;
    int second = Marked.FORMAT_1_GZIP.of(PAYLOADS.subList(0, 1), 1, null).length - endMarker;
    int third = Marked.FORMAT_1_GZIP.of(PAYLOADS.subList(0, 2), 1, null).length - endMarker;
    byte[] file =
        Frames.concat(Arrays.copyOf(whole, second), Arrays.copyOfRange(whole, third, whole.length));

    assertThatThrownBy(() -> read(file, false)).hasMessageContaining("member is missing");
  }

  /** Counts work, not time: each false header invites a checksum of the next megabyte. */
  @Test
  void resynchronizingChecksumsABoundedMultipleOfTheFile() {
    byte[] falseHeaders =
        Frames.concat(
            Collections.nCopies(500_000, Frames.header(1_000_001)).toArray(byte[][]::new));
    byte[] file = Frames.concat(falseHeaders, new byte[1_100_000], PLAIN);
    RecordReader reader = MemoryFile.records(file).readAll();

    assertThat(Payloads.drain(reader, true)).isEqualTo(ALL);
    assertThat(reader.wastedBytes()).isBetween(1L, 10L * file.length);
  }

  private static boolean readsOrFailsClearly(byte[] file, List<String> expected) {
    try {
      assertThat(read(file, false)).isEqualTo(expected);
      return true;
    } catch (DamagedFileException e) {
      assertThat(e.getMessage()).containsPattern("at byte \\d+ of memory.tfrecord");
      return false;
    }
  }

  private static List<String> read(byte[] file, boolean lenient) {
    return Payloads.drain(MemoryFile.records(file).readAll(), lenient);
  }

  private static int offsetOf(int record) {
    return Frames.of(PAYLOADS.subList(0, record)).length;
  }

  private static byte[] flip(byte[] bytes, int bit) {
    byte[] flipped = bytes.clone();
    flipped[bit / 8] ^= (byte) (1 << bit % 8);
    return flipped;
  }

  private static List<byte[]> randomPayloads(int... lengths) {
    Random random = new Random(7);
    List<byte[]> payloads = new ArrayList<>();
    for (int length : lengths) {
      byte[] payload = new byte[length];
      for (int i = 0; i < length; i++) {
        payload[i] = (byte) ('a' + random.nextInt(5));
      }
      payloads.add(payload);
    }
    return payloads;
  }
}
