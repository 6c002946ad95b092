package io.sparktensor.benchmarks;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** Measures the tasks of a local Spark: CPU time as Spark reports it, and heap allocation. */
final class TaskMeter extends SparkListener {
  static final String TASK_THREAD = "Executor task launch worker";

  private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private final AtomicLong cpuNanos = new AtomicLong();
  private final SparkContext context;

  private TaskMeter(SparkContext context) {
    this.context = context;
  }

  static TaskMeter attachTo(SparkContext context) {
    TaskMeter meter = new TaskMeter(context);
    context.addSparkListener(meter);
    return meter;
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd task) {
    if (task.taskMetrics() != null) {
      cpuNanos.addAndGet(task.taskMetrics().executorCpuTime());
    }
  }

  Sample measure(Runnable job, LongSupplier writtenBytes) throws TimeoutException {
    context.listenerBus().waitUntilEmpty();
    cpuNanos.set(0);
    Map<Long, Long> before = allocatedByTaskThread();
    long start = System.nanoTime();
    job.run();
    long wallNanos = System.nanoTime() - start;
    long allocated =
        allocatedByTaskThread().entrySet().stream()
            .mapToLong(thread -> thread.getValue() - before.getOrDefault(thread.getKey(), 0L))
            .sum();
    context.listenerBus().waitUntilEmpty();
    return new Sample(cpuNanos.get(), wallNanos, allocated, writtenBytes.getAsLong());
  }

  private Map<Long, Long> allocatedByTaskThread() {
    Map<Long, Long> allocated = new HashMap<>();
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().startsWith(TASK_THREAD)) {
        allocated.put(thread.getId(), threads.getThreadAllocatedBytes(thread.getId()));
      }
    }
    return allocated;
  }
}
