/**
 * Arrow vectors that grow, their types, and the conversions between them and tensors. The public
 * {@code arrow} package is its face.
 */
package io.sparktensor.internal.vector;
