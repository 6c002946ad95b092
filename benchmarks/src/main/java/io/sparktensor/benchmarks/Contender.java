package io.sparktensor.benchmarks;

import java.util.Map;

/** One side of a comparison: a job, and the Spark settings of the JVM that runs it. */
record Contender(String name, Job job, Map<String, String> settings) {

  Contender(String name, Job job) {
    this(name, job, Map.of());
  }
}
