package io.sparktensor.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;

/** Sums up a flight recording: where the task threads spend their time, and what they allocate. */
final class Profile {
  private static final int LINES = 12;

  private Profile() {}

  static void print(Path recording) throws IOException {
    Map<String, Long> time = new HashMap<>();
    Map<String, Long> allocation = new HashMap<>();
    for (RecordedEvent event : RecordingFile.readAllEvents(recording)) {
      switch (event.getEventType().getName()) {
        case "jdk.ExecutionSample", "jdk.NativeMethodSample" -> {
          if (isInTask(event, event.getThread("sampledThread"))) {
            time.merge(method(event), 1L, Long::sum);
          }
        }
        case "jdk.ObjectAllocationSample" -> {
          if (isInTask(event, event.getThread())) {
            String site = event.getClass("objectClass").getName() + " in " + method(event);
            allocation.merge(site, 1L, Long::sum);
          }
        }
        default -> {}
      }
    }
    System.out.println("\n" + recording);
    printLargest("time", time);
    printLargest("allocation", allocation);
    System.out.println();
  }

  private static boolean isInTask(RecordedEvent event, RecordedThread thread) {
    return event.getStackTrace() != null
        && thread != null
        && String.valueOf(thread.getJavaName()).startsWith(TaskMeter.TASK_THREAD);
  }

  private static String method(RecordedEvent event) {
    RecordedMethod method = event.getStackTrace().getFrames().get(0).getMethod();
    String type = method.getType().getName();
    return type.substring(type.lastIndexOf('.') + 1) + "." + method.getName();
  }

  private static void printLargest(String title, Map<String, Long> samples) {
    long total = samples.values().stream().mapToLong(Long::longValue).sum();
    System.out.println("  " + title + ", of " + total + " samples:");
    samples.entrySet().stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(LINES)
        .forEach(
            entry ->
                System.out.printf(
                    Locale.ROOT,
                    "  %5.1f%% %s%n",
                    100.0 * entry.getValue() / total,
                    entry.getKey()));
  }
}
