/**
 * Records into rows. A record is indexed once; then a reader for each wanted leaf finds its keys
 * and appends to the Arrow columns that Spark will read.
 */
package io.sparktensor.internal.decode;
