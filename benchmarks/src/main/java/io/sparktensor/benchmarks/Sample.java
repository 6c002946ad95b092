package io.sparktensor.benchmarks;

import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * What one run of a job cost. CPU time and heap allocation are those of its tasks.
 *
 * @param allCpuNanos the CPU time of the worker's processes, which is measured from outside them
 */
record Sample(
    long cpuNanos, long wallNanos, long allocatedBytes, long writtenBytes, long allCpuNanos) {

  Sample(long cpuNanos, long wallNanos, long allocatedBytes, long writtenBytes) {
    this(cpuNanos, wallNanos, allocatedBytes, writtenBytes, 0);
  }

  static Sample parse(String line, long allCpuNanos) {
    long[] fields = Arrays.stream(line.split(" ")).mapToLong(Long::parseLong).toArray();
    return new Sample(fields[0], fields[1], fields[2], fields[3], allCpuNanos);
  }

  static Sample median(List<Sample> samples) {
    return new Sample(
        median(samples, Sample::cpuNanos),
        median(samples, Sample::wallNanos),
        median(samples, Sample::allocatedBytes),
        median(samples, Sample::writtenBytes),
        median(samples, Sample::allCpuNanos));
  }

  private static long median(List<Sample> samples, ToLongFunction<Sample> field) {
    long[] sorted = samples.stream().mapToLong(field).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  String toLine() {
    return cpuNanos + " " + wallNanos + " " + allocatedBytes + " " + writtenBytes;
  }
}
