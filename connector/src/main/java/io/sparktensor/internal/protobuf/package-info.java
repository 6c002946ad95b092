/**
 * Protobuf's wire format: the one reader, the one writer, and the varints and words beneath them.
 */
package io.sparktensor.internal.protobuf;
