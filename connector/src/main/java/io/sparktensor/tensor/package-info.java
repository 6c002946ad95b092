/**
 * Tensors as immutable Java values: dense, ragged and lists. Needs neither Spark nor TensorFlow.
 *
 * <p>No argument or result is null unless it is marked {@code Nullable}. Input that is refused
 * throws {@link io.sparktensor.tensor.TensorException}, and an index outside a value throws {@link
 * IndexOutOfBoundsException}. Values live on the heap and need no closing, except where a method
 * says that it shares the caller's memory.
 */
package io.sparktensor.tensor;
