/**
 * Arrow vectors as tensors, and back. Needs arrow-vector 12 or later, but not Spark. No argument or
 * result is null.
 */
package io.sparktensor.arrow;
