/**
 * Measures the bundle beside its baselines. {@link io.sparktensor.benchmarks.Cases} says what is
 * compared; {@link io.sparktensor.benchmarks.Main} gives each contender a process of its own and
 * lets them take turns.
 */
package io.sparktensor.benchmarks;
