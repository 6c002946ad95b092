/** Chooses the device for a task, from {@code spark.tensor.device} and what Spark gave the task. */
package io.sparktensor.internal.placement;
