/** The commands of the script {@code examples/run}. */
package io.sparktensor.examples.cli;
