/**
 * Spark's types and values into Arrow vectors, and back: for the functions and the source alike.
 */
package io.sparktensor.internal.convert;
