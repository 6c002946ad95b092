package io.sparktensor.internal.feature;

import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.IntStream;

/** The order of a learned vocabulary: by count, then by token, both descending. */
public final class Ranking {
  private Ranking() {}

  /** Returns a negative number if the first token ranks before the second. */
  static int compare(TokenCounts first, int i, TokenCounts second, int j) {
    int byCount = Long.compare(second.count(j), first.count(i));
    return byCount != 0 ? byCount : second.tokens().compare(j, first.tokens(), i);
  }

  /** Returns whether a token ranks before the one at a position. */
  static boolean precedes(Token token, long count, TokenCounts list, int position) {
    long other = list.count(position);
    return count != other ? count > other : list.tokens().compare(position, token) < 0;
  }

  /** Returns the best tokens of a list, in order. */
  static TokenCounts best(TokenCounts list, int limit) {
    int[] order = IntStream.range(0, list.size()).toArray();
    sort(list, order.clone(), order, 0, order.length);
    return list.select(order, Math.min(limit, order.length));
  }

  /** A merge sort, since the JDK sorts by a comparator only what is boxed. */
  private static void sort(TokenCounts list, int[] from, int[] to, int start, int end) {
    if (end - start < 2) {
      return;
    }
    int middle = (start + end) >>> 1;
    sort(list, to, from, start, middle);
    sort(list, to, from, middle, end);
    for (int i = start, left = start, right = middle; i < end; i++) {
      boolean takesLeft =
          right == end || (left < middle && compare(list, from[left], list, from[right]) < 0);
      to[i] = takesLeft ? from[left++] : from[right++];
    }
  }

  /** Merges lists that are in order, and returns which list each of the best tokens comes from. */
  public static int[] merge(List<TokenCounts> lists, int limit) {
    int[] next = new int[lists.size()];
    Integer[] ids = IntStream.range(0, next.length).boxed().toArray(Integer[]::new);
    PriorityQueue<Integer> heads =
        new PriorityQueue<>((a, b) -> compare(lists.get(a), next[a], lists.get(b), next[b]));
    Arrays.stream(ids).filter(id -> lists.get(id).size() > 0).forEach(heads::add);

    int[] sources =
        new int[(int) Math.min(limit, lists.stream().mapToLong(TokenCounts::size).sum())];
    for (int i = 0; i < sources.length; i++) {
      int source = heads.remove();
      sources[i] = source;
      if (++next[source] < lists.get(source).size()) {
        heads.add(ids[source]);
      }
    }
    return sources;
  }
}
