package io.sparktensor.examples.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

/**
 * Runs the quick start, or a subcommand. A subcommand is a class listed below, which reaches Spark
 * and the output through its {@code @ParentCommand}, and fails by throwing.
 */
@Command(
    name = "examples/run",
    description = "Runs spark-tensor on an embedded Spark. With no command, runs the quick start.",
    subcommands = {ExportCommand.class, JobCommand.class, SpecCommand.class})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class Main implements Runnable {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = "--stack-trace",
      scope = ScopeType.INHERIT,
      description = "On a failure, print its stack trace.")
  boolean stackTrace;

  @Spec CommandSpec spec;

  private Main() {}

  /** Exits with 0, with 1 if the command failed, or with 2 if the arguments are wrong. */
  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    Main main = new Main();
    return new CommandLine(main)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(Main::reportUsage)
        .setExecutionExceptionHandler(main::reportFailure);
  }

  @Override
  public void run() {
    Path folder = Path.of(System.getProperty("sparktensor.target", "target"), "quickstart");
    new QuickStart(spark(), out()).run(folder);
  }

  /** Starts Spark, which takes seconds: check what can be checked without it first. */
  SparkSession spark() {
    return EmbeddedSpark.start();
  }

  PrintWriter out() {
    return spec.commandLine().getOut();
  }

  PrintWriter err() {
    return spec.commandLine().getErr();
  }

  private static int reportUsage(ParameterException wrong, String[] args) {
    CommandLine command = wrong.getCommandLine();
    String name = command.getCommandSpec().qualifiedName();
    command.getErr().printf("error: %s. See: %s --help%n", wrong.getMessage(), name);
    return CommandLine.ExitCode.USAGE;
  }

  private int reportFailure(Exception failure, CommandLine command, ParseResult parsed) {
    if (stackTrace) {
      failure.printStackTrace(command.getErr());
    }
    command.getErr().println("error: " + Failures.oneLine(failure));
    return CommandLine.ExitCode.SOFTWARE;
  }
}
