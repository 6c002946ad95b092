package io.sparktensor.internal.feature;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What fitting keeps of the values, against the plain way of keeping them all. */
class SummariesTest {
  @ParameterizedTest
  @CsvSource({"random, 1", "random, 37", "ascending, 1", "descending, 5", "ties, 300"})
  void quantilesAreWithinATenthOfAPercentInRank(String order, int parts) {
    Random random = new Random(parts);
    float[] values = new float[600_000];
    Quantiles[] summaries = new Quantiles[parts];
    Arrays.setAll(summaries, i -> new Quantiles());
    for (int i = 0; i < values.length; i++) {
      values[i] =
          switch (order) {
            case "ascending" -> i - 1000f;
            case "descending" -> -i;
            case "ties" -> random.nextInt(5000);
            default -> (float) random.nextGaussian();
          };
      summaries[(int) ((long) i * parts / values.length)].add(values[i]);
    }
    Arrays.stream(summaries).skip(1).forEach(summaries[0]::merge);
    Arrays.sort(values);

    List<Double> boundaries = summaries[0].boundaries(100);
    assertThat(summaries[0].count()).isEqualTo(values.length);
    assertThat(boundaries).hasSize(99);
    for (int bin = 1; bin < 100; bin++) {
      int rank = bin * (values.length / 100);
      int slack = values.length / 1000;
      assertThat(boundaries.get(bin - 1).floatValue())
          .isBetween(values[rank - slack], values[rank + slack]);
    }
  }

  @Test
  void equalQuantilesAreMergedAndNanIsLeftOut() {
    Quantiles quantiles = new Quantiles();
    for (float value : new float[] {-0f, 0, 0, Float.NaN, 0, -2, 5, Float.POSITIVE_INFINITY}) {
      quantiles.add(value);
    }
    assertThat(quantiles.boundaries(7)).containsExactly(0.0, 5.0, Double.POSITIVE_INFINITY);
  }

  @Test
  void momentsKeepASmallVarianceBesideALargeMean() {
    Moments all = new Moments();
    for (int part = 0; part < 4; part++) {
      Moments some = new Moments();
      for (double value : new double[] {1e9 + part, Double.NaN, Double.NEGATIVE_INFINITY}) {
        some.add(value);
      }
      all.merge(some);
      all.merge(new Moments());
    }
    assertThat(all.mean()).isEqualTo(1e9 + 1.5);
    assertThat(all.variance()).isCloseTo(1.25, within(1e-9));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 50, 5000})
  void aShortlistOfCountedIntegersIsTheStartOfTheirSortedList(int quota) {
    Random random = new Random(quota);
    TokenCounter counter = new TokenCounter();
    Map<Long, Long> expected = new HashMap<>();
    for (int i = 0; i < 10_000; i++) {
      long value = (random.nextInt(2000) - 1000) * 0x0020_0000_0001_0001L;
      assertThat(counter.add(Token.of(value))).isEqualTo(expected.merge(value, 1L, Long::sum) == 1);
    }
    Token view = new Token(Token.Kind.INTEGER);
    Shortlist shortlist = new Shortlist(quota);
    for (int i = 0; i < counter.counts().size(); i++) {
      shortlist.offer(counter.counts().tokens().get(i, view), counter.counts().count(i));
    }
    shortlist.cut();

    List<Long> ranked = new ArrayList<>(expected.keySet());
    ranked.sort(Comparator.<Long, Long>comparing(expected::get).thenComparing(v -> v).reversed());
    TokenList kept = shortlist.kept().tokens();
    assertThat(IntStream.range(0, kept.size()).mapToObj(i -> kept.get(i, view).number()).toList())
        .isEqualTo(ranked.subList(0, Math.min(quota, ranked.size())));
  }
}
