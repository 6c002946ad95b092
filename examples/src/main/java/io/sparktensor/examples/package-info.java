/** Jobs to read and to copy. Each runs with {@code examples/run job}, or with spark-submit. */
package io.sparktensor.examples;
