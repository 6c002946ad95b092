/**
 * The codec of {@code Batch} records: an {@code Example} with a tensor of many rows for each leaf.
 */
package io.sparktensor.internal.record.batch;
