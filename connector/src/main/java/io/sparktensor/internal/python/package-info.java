/** Generates, from a layout, the Python source that parses its records in TensorFlow. */
package io.sparktensor.internal.python;
