/**
 * The wire format of {@code Example} and {@code SequenceExample}. Everything here works on slices
 * of a byte array and is reused from record to record, so that nothing is allocated for a value.
 */
package io.sparktensor.internal.record.example;
