package io.sparktensor.benchmarks;

import io.sparktensor.benchmarks.Case.Suite;
import java.util.List;
import java.util.stream.Stream;

/**
 * PySpark scores a table with a small Keras model.
 *
 * @param way {@code udf} for {@code predict_batch_udf}, {@code ours}, or {@code scan} for no model
 */
record PredictJob(String way) implements PythonJob {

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
  public List<String> command(Input input) {
    String model = input.copy("model-" + way).toAbsolutePath().toString();
    return Stream.concat(Stream.of("predict", way, model), input.folders().stream()).toList();
  }
}
