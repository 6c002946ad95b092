package io.sparktensor.benchmarks;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileUtil;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParameterException;

/** The benchmark's command. It fails if a contender gives wrong rows, never for a missed target. */
@Command(
    name = "benchmarks/run",
    sortOptions = false,
    description = "Measures the bundle beside its baselines.")
public final class Main implements Callable<Integer> {
  private static final List<String> CASE_NAMES =
      Stream.concat(Cases.ALL.stream().map(Case::name), Stream.of(CodecBenchmark.CASE))
          .distinct()
          .toList();

  @Mixin private final Options options = new Options();

  private Main() {}

  /** Runs the command. */
  public static void main(String[] args) {
    CommandLine command = new CommandLine(new Main()).setCaseInsensitiveEnumValuesAllowed(true);
    command.getCommandSpec().usageMessage().footer("%nCases: " + String.join(", ", CASE_NAMES));
    System.exit(command.execute(args));
  }

  @Override
  public Integer call() throws Exception {
    List<Case> cases = Cases.ALL.stream().filter(options::wants).toList();
    require(CASE_NAMES.containsAll(options.cases), "The cases are " + CASE_NAMES + ".");
    require(options.scale >= 0.1 && options.scale <= 1, "--scale must be from 0.1 to 1.");
    require(options.rounds >= 1, "--rounds must be at least 1.");
    require(options.forks >= 1, "--forks must be at least 1.");
    require(
        !cases.isEmpty() || options.wantsCodecs(),
        "No case has that name, workload and contender.");

    Report report = new Report();
    if (!cases.isEmpty()) {
      run(cases, report);
    }
    if (options.wantsCodecs()) {
      CodecBenchmark.run(report);
    }
    report.printRatios();
    return 0;
  }

  private void run(List<Case> cases, Report report) throws IOException {
    clearScratch();
    try (WorkerProcess steward = WorkerProcess.jvm(Map.of("spark.master", "local[2]"), options)) {
      for (List<Case> workload : group(cases, Case::workload)) {
        for (List<Case> suite : group(workload, Case::suite)) {
          for (int fork = 0; fork < options.forks; fork++) {
            try (SuiteRun run = new SuiteRun(options, steward)) {
              run.run(suite, report);
            }
          }
        }
        clearScratch();
      }
    }
  }

  private void clearScratch() {
    FileUtil.fullyDelete(Input.scratch(options.data).toFile());
  }

  private static <K extends Comparable<K>> Collection<List<Case>> group(
      List<Case> cases, Function<Case, K> key) {
    return cases.stream().collect(groupingBy(key, TreeMap::new, toList())).values();
  }

  private void require(boolean condition, String message) {
    if (!condition) {
      throw new ParameterException(new CommandLine(new Main()), message);
    }
  }
}
