/** Batches of rows in Arrow vectors: the stage between Spark's rows and a file's records. */
package io.sparktensor.internal.batch;
