package io.sparktensor.benchmarks;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** One side of a comparison: a job, and the Spark settings of the JVM that runs it. */
record Contender(String name, Job job, Map<String, String> settings) {

  /** Ends the name of a contender that runs with an earlier bundle. */
  static final String BEFORE = "-before";

  /** The setting that names that bundle. */
  static final String BUNDLE = "benchmarks.bundle";

  /** The same job with another bundle. */
  Contender before(Path bundle) {
    Map<String, String> more = new HashMap<>(settings);
    more.put(BUNDLE, bundle.toString());
    return new Contender(name + BEFORE, job, more);
  }

  Contender(String name, Job job) {
    this(name, job, Map.of());
  }
}
