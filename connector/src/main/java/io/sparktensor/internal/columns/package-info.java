/** Spark's values into tensors and back, planned once from their types. */
package io.sparktensor.internal.columns;
