/** Files on Hadoop's file systems, and the streams of its codecs. */
package io.sparktensor.internal.hadoop;
