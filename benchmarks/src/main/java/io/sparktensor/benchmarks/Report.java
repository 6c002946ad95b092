package io.sparktensor.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Prints costs as they are measured, and at the end the ratios beside their targets. */
final class Report {
  private static final String COST_ROW =
      "| %-12s | %-8s | %-12s | %8s | %8s | %8s | %9s | %8s | %6s |%n";
  private static final String RATIO_ROW = "| %-12s | %-8s | %-23s | %6s | %6s | %-24s |%n";

  /** How much larger than the baseline's our compressed files may be. */
  private static final double MAX_GZIP_SIZE = 1.1;

  private record Ratio(
      String name, String workload, String sides, double ratio, double target, String verdict) {}

  private final List<Ratio> ratios = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private boolean hasCosts;

  void add(Case benchmark, Input input, Map<Contender, Sample> samples) {
    beginCosts();
    Sample baseline = samples.get(benchmark.baseline());
    double rows = (double) input.rows();
    samples.forEach(
        (contender, sample) ->
            System.out.printf(
                COST_ROW,
                benchmark.name(),
                benchmark.workload(),
                contender.name(),
                decimal(sample.cpuNanos() / 1e3 / rows),
                decimal(sample.allCpuNanos() / 1e3 / rows),
                decimal(sample.wallNanos() / 1e3 / rows),
                bytes(sample.allocatedBytes() / rows),
                bytes(sample.writtenBytes() / rows),
                baseline == null ? "" : decimal(benchmark.suite().speedup(baseline, sample))));
    Sample subject = samples.get(benchmark.subject());
    if (baseline != null && subject != null) {
      addRatio(benchmark, baseline, subject);
    }
  }

  /** Adds a cost that was measured outside Spark, by wall time alone. */
  void addCost(String name, String workload, String contender, double micros, double speedup) {
    beginCosts();
    System.out.printf(
        COST_ROW, name, workload, contender, "", "", decimal(micros), "", "", decimal(speedup));
  }

  /** Adds what a contender says of itself, such as its peak memory. */
  void addNote(Case benchmark, Contender contender, String note) {
    notes.add(
        "%s on %s, %s: %s"
            .formatted(benchmark.name(), benchmark.workload(), contender.name(), note));
  }

  private void beginCosts() {
    if (!hasCosts) {
      System.out.println("For each row: microseconds, and bytes.\n");
      header(
          COST_ROW.formatted(
              "case",
              "workload",
              "contender",
              "task CPU",
              "all CPU",
              "wall",
              "allocated",
              "written",
              "speed"));
      hasCosts = true;
    }
  }

  private void addRatio(Case benchmark, Sample baseline, Sample subject) {
    double ratio = benchmark.suite().speedup(baseline, subject);
    String verdict = verdict(ratio >= benchmark.target());
    if (benchmark.name().equals(Cases.WRITE_GZIP)) {
      double size = (double) subject.writtenBytes() / baseline.writtenBytes();
      verdict += "; size " + decimal(size) + ", " + verdict(size <= MAX_GZIP_SIZE);
    }
    String sides = benchmark.subject().name() + " to " + benchmark.baseline().name();
    ratios.add(
        new Ratio(
            benchmark.name(),
            benchmark.workload().toString(),
            sides,
            ratio,
            benchmark.target(),
            verdict));
  }

  void addRatio(String name, String workload, String sides, double ratio, double target) {
    ratios.add(new Ratio(name, workload, sides, ratio, target, verdict(ratio >= target)));
  }

  void printRatios() {
    if (!notes.isEmpty()) {
      System.out.println("\n" + String.join("\n", notes));
    }
    if (ratios.isEmpty()) {
      return;
    }
    System.out.println("\nTimes as fast as the baseline.\n");
    header(RATIO_ROW.formatted("case", "workload", "compared", "speed", "target", ""));
    for (Ratio row : ratios) {
      System.out.printf(
          RATIO_ROW,
          row.name(),
          row.workload(),
          row.sides(),
          decimal(row.ratio()),
          decimal(row.target()),
          row.verdict());
    }
  }

  private static void header(String line) {
    System.out.print(line + line.replaceAll("[^|\r\n]", "-"));
  }

  private static String verdict(boolean met) {
    return met ? "met" : "MISSED";
  }

  private static String decimal(double value) {
    return String.format(Locale.ROOT, "%.2f", value);
  }

  private static String bytes(double value) {
    return value == 0 ? "" : Long.toString(Math.round(value));
  }
}
