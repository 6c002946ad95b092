package io.sparktensor.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.internal.vector.ArrowMemory;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Rows shaped like the benchmark's, as many and then ten times as many, in a 512 MB heap. It takes
 * a fiftieth of the rows, or with {@code -Dscale=1} all, which need 16 GB of disk. Times are
 * printed, not judged.
 */
@Tag("small-heap")
class ScaleTest extends SourceTestBase {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ctr    | 500000 |",
        "embed  | 250000 | array_repeat(1.5F, 768)",
        "tokens | 400000 | sequence(20000, 20263)",
        "image  | 30000  | encode(space(51200), 'utf-8')"
      })
  void memoryIsFlat(String name, long allRows, String value) {
    long rows = (long) (allRows * Double.parseDouble(System.getProperty("scale", "0.02")));
    String columns =
        value != null
            ? value
            : IntStream.range(1, 40).mapToObj(i -> "id * " + i).collect(Collectors.joining(", "));
    writeAndRead(name, columns, rows / 2); // Warms the JVM up.
    long peak = writeAndRead(name, columns, rows);

    assertThat(writeAndRead(name, columns, 10 * rows)).isLessThanOrEqualTo(peak * 3 / 2);
  }

  private static long cpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }

  /** Returns the most Arrow memory that has been in use in this JVM. */
  private long writeAndRead(String name, String columns, long rows) {
    long start = cpuNanos();
    String folder =
        write(spark.sql("SELECT id, " + columns + " FROM range(0, " + rows + ", 1, 2)"));
    long written = cpuNanos();
    long read = read(folder).queryExecution().toRdd().count();
    long end = cpuNanos();
    org.apache.hadoop.fs.FileUtil.fullyDelete(new java.io.File(folder));

    assertThat(read).isEqualTo(rows);
    try (BufferAllocator probe = ArrowMemory.newAllocator("probe", 0)) {
      long peak = probe.getParentAllocator().getPeakMemoryAllocation();
      System.out.printf(
          "%s, %d rows: write %.1f s, read %.1f s of CPU, Arrow peak %d KB%n",
          name, rows, (written - start) / 1e9, (end - written) / 1e9, peak >> 10);
      return peak;
    }
  }
}
