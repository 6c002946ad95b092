package io.sparktensor.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sparktensor.benchmarks.baseline.GeneratedClassUdfs;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A JVM with a local Spark, set up by system properties. It reads requests from standard input,
 * {@code verb case workload contender}, and answers each with one line.
 */
final class Worker {
  static final String READY = "ready";
  static final String NO_ROWS = "keeps no rows";

  private final SparkSession spark;
  private final TaskMeter meter;
  private final Path data;
  private final double scale;

  private Worker(SparkSession spark, Path data, double scale) {
    this.spark = spark;
    this.meter = TaskMeter.attachTo(spark.sparkContext());
    this.data = data;
    this.scale = scale;
  }

  /** Takes the data folder and the scale. */
  public static void main(String[] args) throws Exception {
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      GeneratedClassUdfs.register(spark);
      Worker worker = new Worker(spark, Path.of(args[0]), Double.parseDouble(args[1]));
      System.out.println(READY);
      BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String request; (request = requests.readLine()) != null; ) {
        System.out.println(worker.answer(request.split(" ", 4)));
      }
    }
  }

  private String answer(String[] request) throws IOException, ParseException, TimeoutException {
    Case benchmark = Cases.find(request[1], request[2]);
    Job job = benchmark.contender(request[3]).job();
    Input input = benchmark.input(data, scale);
    return switch (request[0]) {
      case "prepare" -> {
        input.generateMissing(spark);
        job.prepare(spark, input);
        yield READY;
      }
      case "expect" -> {
        String[] columns = benchmark.expected().toArray(String[]::new);
        Dataset<Row> rows = input.read(spark).selectExpr(columns);
        yield job instanceof PythonJob ? fingerprint(rows, columns[0]) : fingerprint(rows);
      }
      case "run" -> run((SparkJob) job, input).toLine();
      case "profile" -> profile((SparkJob) job, input, request[1] + "-" + request[3]).toString();
      case "check" ->
          ((SparkJob) job).result(spark, input).map(Worker::fingerprint).orElse(NO_ROWS);
      default -> throw new IllegalArgumentException("Unknown request: " + request[0]);
    };
  }

  private Sample run(SparkJob job, Input input) throws TimeoutException {
    return meter.measure(job.setUp(spark, input), () -> job.bytesWritten(input));
  }

  private Path profile(SparkJob job, Input input, String name)
      throws IOException, ParseException, TimeoutException {
    Path folder = Files.createDirectories(data.resolve("profiles"));
    Path file = folder.resolve(input.workload() + "-" + name + ".jfr");
    // Starting the recorder for the first time throws compiled code away, which has to come back.
    try (Recording first = new Recording()) {
      first.start();
      repeat(job, input);
    }
    try (Recording recording = new Recording(Configuration.getConfiguration("profile"))) {
      recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(1));
      recording.enable("jdk.NativeMethodSample").withPeriod(Duration.ofMillis(1));
      recording.start();
      repeat(job, input);
      recording.dump(file);
    }
    return file;
  }

  private void repeat(SparkJob job, Input input) throws TimeoutException {
    long wallNanos = 0;
    while (wallNanos < Duration.ofSeconds(5).toNanos()) {
      wallNanos += run(job, input).wallNanos();
    }
  }

  private static String fingerprint(Dataset<Row> rows) {
    return fingerprint(rows, rows.columns().length == 0 ? "0" : "hash(*)");
  }

  /** The same for the same rows in any order. */
  private static String fingerprint(Dataset<Row> rows, String checksum) {
    Row totals = rows.selectExpr("count(*)", "sum(" + checksum + ")").head();
    return totals.get(0) + " rows, checksum " + totals.get(1);
  }
}
