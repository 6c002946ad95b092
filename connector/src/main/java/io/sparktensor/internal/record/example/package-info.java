/**
 * {@code Example} and {@code SequenceExample}: their wire format, and the codec of one row each.
 */
package io.sparktensor.internal.record.example;
