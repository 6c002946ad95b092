/**
 * Rows into records. Each leaf is staged in an Arrow column of its own; when a batch is full, the
 * columns are measured and then written one after another into their places in every record.
 */
package io.sparktensor.internal.encode;
