/** The {@code tfrecord} file format, as Spark sees it. */
package io.sparktensor.internal.source;
