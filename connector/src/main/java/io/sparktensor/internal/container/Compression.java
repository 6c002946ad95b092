package io.sparktensor.internal.container;

/** How a file's records are compressed. */
public enum Compression {
  NONE,
  GZIP,
  ZLIB,
  /** A Hadoop codec, which TensorFlow cannot read. */
  OTHER
}
