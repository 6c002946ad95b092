/** Numbers in byte arrays: little-endian words, and protobuf's varints. */
package io.sparktensor.internal.bytes;
