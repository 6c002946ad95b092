/**
 * The physical operator that calls a device once for a batch of rows, and the rule that puts it in
 * a plan. Whatever the rule passes over runs row by row on the same device, so it costs only speed.
 */
package io.sparktensor.internal.exec;
