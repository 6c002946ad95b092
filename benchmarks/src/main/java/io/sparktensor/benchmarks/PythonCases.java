package io.sparktensor.benchmarks;

import io.sparktensor.benchmarks.Case.Suite;
import java.util.List;

/** The Python package's {@code batches}, beside the other ways to read in Python. */
final class PythonCases {
  private static final Contender PROTOBUF = reader("protobuf", "protobuf", "Example");
  private static final Contender TF_DATA = reader("example", "tf.data", "Example");
  private static final Contender BATCHES = reader("batches", "batches", "Example");
  private static final Contender SHUFFLED = reader("shuffled", "shuffled", "Example");
  private static final Contender OF_BATCH = reader("batches-of-batch", "batches", "Batch");

  private static final double HALF_AGAIN = 1 / 1.5;

  private PythonCases() {}

  static List<Case> of(Workload workload, double overProtobuf) {
    return List.of(
        pair("py-protobuf", workload, PROTOBUF, BATCHES, overProtobuf),
        pair("py-tf", workload, TF_DATA, BATCHES, HALF_AGAIN),
        pair("py-batch", workload, TF_DATA, OF_BATCH, 1),
        pair("py-shuffle", workload, BATCHES, SHUFFLED, HALF_AGAIN));
  }

  private static Case pair(
      String name, Workload workload, Contender baseline, Contender subject, double target) {
    List<String> expected = List.of(PythonJob.checksum(workload));
    return new Case(name, workload, Suite.PARSE, List.of(baseline, subject), expected, target);
  }

  private static Contender reader(String name, String reader, String recordType) {
    return new Contender(name, new ParseJob(reader, recordType));
  }
}
