/** Between columns and the records of a file, through the codec that the layout names. */
package io.sparktensor.internal.record;
