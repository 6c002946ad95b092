/**
 * The bytes of a TensorProto and of the variants inside one, as TensorFlow reads and writes them.
 */
package io.sparktensor.internal.tensorproto;
