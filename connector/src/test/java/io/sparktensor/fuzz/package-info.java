/** Fuzz targets for everything that parses bytes from outside. {@code .ci/fuzz} runs them. */
package io.sparktensor.fuzz;
