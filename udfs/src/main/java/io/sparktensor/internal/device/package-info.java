/**
 * What a device can be asked to do: fill and reshape, as checked requests, and to run a model. It
 * needs neither Spark nor TensorFlow.
 */
package io.sparktensor.internal.device;
