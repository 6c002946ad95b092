/** The {@code tfrecord} file format, as Spark sees it, and the rules that go with it. */
package io.sparktensor.internal.source;
