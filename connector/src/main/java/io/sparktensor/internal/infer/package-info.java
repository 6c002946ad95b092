/** Finds the schema of a set of files: embedded in them, or inferred from their records. */
package io.sparktensor.internal.infer;
