package io.sparktensor.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.sparktensor.benchmarks.Case.Suite;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * PySpark scores a table with a small Keras model.
 *
 * @param way {@code udf} for {@code predict_batch_udf}, {@code ours}, or {@code scan} for no model
 */
record PredictJob(String way) implements PythonJob {
  private static final String OUR_JARS = ".*(bundle|tensorflow-core-native|javacpp)[^/]*\\.jar";

  /** The script checks the scores against Keras's, and adds up the first column. */
  static Case on(Workload workload, double target) {
    List<Contender> contenders =
        Stream.of("udf", "ours", "scan")
            .map(way -> new Contender(way, new PredictJob(way)))
            .toList();
    return new Case(
        "predict", workload, Suite.PREDICT, contenders, List.of(workload.scalarColumn()), target);
  }

  @Override
  public List<String> command(String python, Input input) throws IOException {
    String jars =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(jar -> jar.matches(OUR_JARS))
            .collect(joining(File.pathSeparator));
    try (InputStream script = PredictJob.class.getResourceAsStream("/predict.py")) {
      String source = new String(script.readAllBytes(), UTF_8);
      String model = input.copy("model-" + way).toAbsolutePath().toString();
      List<String> command = new ArrayList<>(List.of(python, "-c", source, way, jars, model));
      command.addAll(input.folders());
      return command;
    }
  }
}
