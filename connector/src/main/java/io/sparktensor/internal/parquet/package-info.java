/** Decodes Parquet's arrays of numbers for a write, beside Spark's reader of the other columns. */
package io.sparktensor.internal.parquet;
