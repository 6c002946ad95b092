/**
 * Tensors to and from TensorFlow's protobuf messages. Needs protobuf-java, but neither Spark nor
 * TensorFlow. No argument or result is null.
 */
package io.sparktensor.proto;
