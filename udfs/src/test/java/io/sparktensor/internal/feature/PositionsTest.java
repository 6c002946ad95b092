package io.sparktensor.internal.feature;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PositionsTest {
  /** With so few letters, many tokens differ only in their length, or in a NUL at either end. */
  @ParameterizedTest
  @CsvSource({"0, 8", "1, 8", "400, 8", "400, 9"})
  void eachTokenIsFoundAtItsPositionAndNoOtherIs(int size, int maxLength) {
    Random random = new Random(size);
    List<String> known =
        Stream.generate(() -> text(random, maxLength)).distinct().limit(size).toList();
    SpecialTokens special = new SpecialTokens(Token.Kind.STRING, null, true, 1);
    TokenList tokens = special.startList(0, 0).tokens();
    known.forEach(text -> tokens.add(Token.of(text)));
    Positions index = new Vocabulary(special, tokens).index();

    assertThat(index instanceof ShortTokenIndex).isEqualTo(maxLength == 8);
    List<String> asked = new ArrayList<>(known);
    asked.add("[UNK]");
    Stream.generate(() -> text(random, 10)).limit(2000).forEach(asked::add);
    long[] together = new long[asked.size() + 1];
    index.findAll(i -> i < asked.size() ? Token.of(asked.get(i)) : null, together.length, together);
    for (int i = 0; i < asked.size(); i++) {
      String text = asked.get(i);
      int position = known.contains(text) ? 1 + known.indexOf(text) : Positions.ABSENT;
      assertThat(index.find(Token.of(text))).isEqualTo(position);
      assertThat(together[i]).isEqualTo(position);
    }
    assertThat(together[asked.size()]).isEqualTo(Positions.ABSENT);
  }

  private static String text(Random random, int maxLength) {
    StringBuilder text = new StringBuilder();
    random
        .ints(random.nextInt(maxLength + 1), 0, 2)
        .forEach(bit -> text.append((char) (bit * 'a')));
    return text.toString();
  }
}
