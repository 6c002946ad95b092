package io.sparktensor.internal.exec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.internal.vector.ArrowMemory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/**
 * Native memory stays flat. It takes too long for every build, so its name keeps Surefire from
 * finding it unasked: {@code .ci/run native-memory}.
 */
@EnabledOnOs(OS.LINUX)
class NativeMemoryCheck {
  /** A leak of 4 bytes for each row, or of 250 for each call, is more than this. */
  private static final long MAX_GROWTH_KB = 32 << 10;

  private static final String FLOATS = "tensor_fill(array(16), float(id))";
  private static final String STRINGS = "tensor_fill(array(2), repeat(string(id), 20))";

  /** The heap is all resident from the start, and without C2 the compiler's memory is steady. */
  @Test
  void overTenMillionRowsAndAfterFailedAndCancelledTasks() throws Exception {
    System.out.print(
        ChildJvm.run(
            NativeMemoryCheck.class,
            jar -> true,
            "-Xms1g",
            "-Xmx1g",
            "-XX:+AlwaysPreTouch",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1"));
  }

  public static void main(String[] args) throws Exception {
    SparkSession spark = Queries.on("cpu");
    work(spark, 1);
    work(spark, 1);
    long before = residentKb();
    work(spark, 10);
    long growth = residentKb() - before;
    System.out.println("Resident memory grew by " + growth + " KB from " + before);
    assertThat(growth).isLessThan(MAX_GROWTH_KB);
    assertThat(ArrowMemory.bytesInUse()).isZero();
  }

  private static void work(SparkSession spark, int times) throws InterruptedException {
    consume(spark, FLOATS, 1_000_000L * times);
    consume(spark, STRINGS, 50_000L * times);
    consume(spark, "IF(id >= 0, " + FLOATS + ", NULL)", 15_000L * times);
    for (int i = 0; i < times; i++) {
      assertThatThrownBy(() -> consume(spark, "tensor_fill(array(2000 - id), id)", 5000))
          .hasMessageContaining("negative");
      cancelWhileRunning(spark);
    }
  }

  private static void cancelWhileRunning(SparkSession spark) throws InterruptedException {
    CompletableFuture<Void> job =
        CompletableFuture.runAsync(() -> consume(spark, FLOATS, Long.MAX_VALUE));
    awaitRowsBuffered(true);
    spark.sparkContext().cancelAllJobs();
    assertThatThrownBy(job::join).hasMessageContaining("cancelled");
    awaitRowsBuffered(false);
  }

  private static void awaitRowsBuffered(boolean wanted) throws InterruptedException {
    for (int tries = 0; (ArrowMemory.bytesInUse() > 0) != wanted; tries++) {
      assertThat(tries).as("waiting for rows to be buffered: %s", wanted).isLessThan(6000);
      Thread.sleep(10);
    }
  }

  private static void consume(SparkSession spark, String expression, long rows) {
    spark.range(rows).selectExpr("id", expression).write().format("noop").mode("append").save();
  }

  private static long residentKb() throws IOException {
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.replaceFirst("(?s).*RssAnon:\\s*(\\d+) kB.*", "$1"));
  }
}
