package io.sparktensor.benchmarks.baseline;

import org.apache.hadoop.util.PureJavaCrc32C;

/** TFRecord's checksum, computed as the older connectors do. */
final class MaskedCrc {
  private static final int MASK_DELTA = 0xa282ead8;

  private final PureJavaCrc32C crc = new PureJavaCrc32C();

  int of(byte[] bytes, int length) {
    crc.reset();
    crc.update(bytes, 0, length);
    return Integer.rotateRight((int) crc.getValue(), 15) + MASK_DELTA;
  }
}
