package io.sparktensor.internal.vector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.tensor.TensorException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.arrow.vector.FieldVector;
import org.junit.jupiter.api.Test;

/** What is written by address is what Arrow's own accessors read. */
class ColumnTest {
  private static final Type ROW =
      Type.struct(
          List.of("b", "n", "d", "xs"),
          List.of(Type.BOOLEAN, Type.of(TypeId.SHORT), Type.decimal(38, 2), Type.STRING.nest(1)));

  @Property(tries = 60, seed = "1")
  void valuesSurviveGrowthAndTruncation(@ForAll long seed) {
    Random random = new Random(seed);
    List<String> expected = new ArrayList<>();
    try (ColumnMemory memory = new ColumnMemory("test")) {
      Column column = memory.add(ROW);
      for (int step = random.nextInt(3000); step > 0; step--) {
        if (random.nextInt(200) == 0) {
          column.truncate(random.nextInt(expected.size() + 1));
          expected.subList(column.size(), expected.size()).clear();
          ValidVectors.check(List.of(column), expected.size());
        } else if (random.nextInt(9) == 0) {
          column.addNullThroughout();
          expected.add("null");
        } else {
          expected.add(addRow(column, random));
        }
      }

      ValidVectors.check(List.of(column), expected.size());
      FieldVector vector = column.vector();
      assertThat(
              IntStream.range(0, column.size()).mapToObj(i -> String.valueOf(vector.getObject(i))))
          .containsExactlyElementsOf(expected);
    }
  }

  private static String addRow(Column row, Random random) {
    boolean flag = random.nextBoolean();
    short number = (short) random.nextInt();
    BigDecimal decimal =
        new BigDecimal(
            new BigInteger(random.nextInt(120), random).subtract(BigInteger.TEN.pow(20)), 2);
    List<String> words =
        Stream.generate(() -> "w".repeat(random.nextInt(20))).limit(random.nextInt(4)).toList();
    row.getChild(0).addIntegral(flag ? 1 : 0);
    row.getChild(1).addIntegral(number);
    row.getChild(2).addDecimal(decimal);
    words.forEach(word -> row.getChild(3).getChild(0).addBytes(word.getBytes(UTF_8)));
    row.getChild(3).addList(words.size());
    row.addStruct();
    assertThat(row.getChild(2).getDecimal(row.size() - 1)).isEqualTo(decimal);
    return "{\"0\":%s,\"1\":%s,\"2\":%s,\"3\":[%s]}"
        .formatted(
            flag,
            number,
            decimal,
            words.stream().map(word -> '"' + word + '"').collect(joining(",")));
  }

  @Test
  void bytesSurviveGrowthInLongSteps() {
    Random random = new Random(1);
    List<byte[]> values = new ArrayList<>();
    try (ColumnMemory memory = new ColumnMemory("test")) {
      Column column = memory.add(Type.BINARY);
      for (int length : new int[] {5, 1 << 20, 3, 100 << 10, 3 << 20, 0, 17 << 20, 1}) {
        byte[] value = new byte[length];
        random.nextBytes(value);
        values.add(value);
        column.addBytes(value);
      }

      for (int i = 0; i < values.size(); i++) {
        assertThat(Arrays.mismatch((byte[]) column.vector().getObject(i), values.get(i)))
            .isEqualTo(-1);
      }
    }
  }

  @Test
  void aLimitIsKeptBeforeMemoryIsTaken() {
    try (ColumnMemory memory = new ColumnMemory("test")) {
      Column column = memory.add(Type.DOUBLE);
      column.limitTo(new Limit(3, 24, count -> new TensorException("not " + count)));
      column.addZeros(3);

      assertThatThrownBy(() -> column.addDouble(1)).hasMessage("not 4");
      assertThatThrownBy(() -> memory.add(Type.DOUBLE).addZeros(1 << 28))
          .hasMessageContaining("2^31");
    }
  }
}
