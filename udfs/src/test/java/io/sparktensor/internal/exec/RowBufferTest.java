package io.sparktensor.internal.exec;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.util.ValueVectorUtility;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.junit.jupiter.api.Test;

/** The rows that wait for a batch are in a valid Arrow vector. */
class RowBufferTest {
  @Test
  void givesBackEveryRowAsItGrowsAndIsUsedAgain() {
    try (BufferAllocator memory = new RootAllocator();
        RowBuffer rows = new RowBuffer(2, memory)) {
      for (int count : new int[] {0, 3, 9000, 1}) {
        rows.clear();
        for (int i = 0; i < count; i++) {
          rows.add(row(i));
        }
        ValueVectorUtility.validateFull(rows.vector());
        assertThat(rows.vector().getValueCount()).isEqualTo(count);
        for (int i = 0; i < count; i++) {
          assertThat(rows.get(i)).isEqualTo(row(i));
        }
      }
    }
  }

  private static UnsafeRow row(int id) {
    UnsafeRowWriter writer = new UnsafeRowWriter(2);
    writer.resetRowWriter();
    writer.write(0, (long) id);
    writer.write(1, new byte[id % 100]);
    return writer.getRow();
  }
}
