/**
 * The arithmetic of Keras's preprocessing layers, on one value at a time, and the summaries that
 * fitting keeps. Nothing here knows Spark, and tokens are ranges of shared arrays, not objects.
 */
package io.sparktensor.internal.feature;
