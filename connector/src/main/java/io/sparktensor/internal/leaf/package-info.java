/**
 * Between whole columns and their leaves, whatever the records are: takes staged columns apart for
 * a codec to write, and puts together the columns whose leaves a codec reads.
 */
package io.sparktensor.internal.leaf;
