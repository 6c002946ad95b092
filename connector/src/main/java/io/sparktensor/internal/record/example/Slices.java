package io.sparktensor.internal.record.example;

import java.util.Arrays;

/** A reusable list of {@code [start, end)} ranges in some array. */
final class Slices {
  private int[] bounds = new int[8];
  private int size;

  void clear() {
    size = 0;
  }

  void add(int start, int end) {
    if (2 * size == bounds.length) {
      bounds = Arrays.copyOf(bounds, (int) Math.min(2L * bounds.length, Integer.MAX_VALUE - 9));
    }
    bounds[2 * size] = start;
    bounds[2 * size + 1] = end;
    size++;
  }

  int size() {
    return size;
  }

  int start(int index) {
    return bounds[2 * index];
  }

  int end(int index) {
    return bounds[2 * index + 1];
  }
}
