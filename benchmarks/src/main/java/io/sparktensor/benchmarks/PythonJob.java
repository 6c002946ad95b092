package io.sparktensor.benchmarks;

import java.io.IOException;
import java.util.List;

/** A job whose worker is a Python script. */
non-sealed interface PythonJob extends Job {
  /** The column that the script adds up, to show that it gave the right rows. */
  static String checksum(Workload workload) {
    return workload == Workload.CTR ? "c1" : "id";
  }

  /** The command that starts the worker for this job. */
  List<String> command(String python, Input input) throws IOException;
}
