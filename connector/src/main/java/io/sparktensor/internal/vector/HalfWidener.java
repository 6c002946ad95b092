package io.sparktensor.internal.vector;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.ShortBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Appends 16-bit floats to a column of floats, by a table of all their values. */
final class HalfWidener {
  private static final int PATTERNS = 1 << Short.SIZE;
  private static final Map<DType, int[]> TABLES = new ConcurrentHashMap<>();

  private final short[] halves = new short[1024];
  private final int[] floats = new int[halves.length];

  void add(Tensor tensor, int from, int to, Column column) {
    int[] table = TABLES.computeIfAbsent(tensor.dtype(), HalfWidener::tableOf);
    ShortBuffer in = tensor.buffer().asShortBuffer();
    for (int first = from, count; first < to; first += count) {
      count = Math.min(halves.length, to - first);
      in.get(first, halves, 0, count);
      for (int i = 0; i < count; i++) {
        floats[i] = table[halves[i] & (PATTERNS - 1)];
      }
      column.addInts(floats, count);
    }
  }

  private static int[] tableOf(DType dtype) {
    ByteBuffer patterns =
        ByteBuffer.allocate(PATTERNS * Short.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    for (int bits = 0; bits < PATTERNS; bits++) {
      patterns.putShort(bits * Short.BYTES, (short) bits);
    }
    int[] table = new int[PATTERNS];
    Tensor.wrap(dtype, Shape.of(PATTERNS), patterns)
        .cast(DType.FLOAT32)
        .buffer()
        .asIntBuffer()
        .get(table);
    return table;
  }
}
