package io.sparktensor.internal.tensorproto;

import io.sparktensor.tensor.DType;

/** What is left of the size limit for one value. Each allocation is charged before it is made. */
public final class ByteBudget {
  /** The longest array that every JVM can allocate. */
  public static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

  /** About what a tensor inside a list takes on the heap, besides its elements. */
  public static final int BYTES_PER_TENSOR = 128;

  /** Overhead up to here is free, so that a low limit does not forbid ordinary nesting. */
  private static final long FREE_OVERHEAD = 1 << 20;

  private final long maxBytes;
  private long remaining;
  private long freeOverhead = FREE_OVERHEAD;

  /** Starts with the whole limit. */
  public ByteBudget(long maxBytes) {
    this.maxBytes = Math.min(maxBytes, MAX_ARRAY_LENGTH);
    this.remaining = this.maxBytes;
  }

  /** Charges for a number of things of one size, or throws if they pass the limit. */
  public ByteBudget charge(long count, long bytesEach) {
    long bytes = count * bytesEach;
    if (Math.multiplyHigh(count, bytesEach) != 0 || bytes < 0 || bytes > remaining) {
      throw TensorProtoErrors.tooLarge(
          (double) count * bytesEach + (double) (maxBytes - remaining), maxBytes);
    }
    remaining -= bytes;
    return this;
  }

  /** Charges for rows or list slots, which take memory even if they hold no elements. */
  public ByteBudget chargeOverhead(long count, int bytesEach) {
    long free = Math.min(count, freeOverhead / bytesEach);
    freeOverhead -= free * bytesEach;
    return charge(count - free, bytesEach);
  }

  /** Charges for elements of a dtype; for strings, their offsets but not their bytes. */
  public ByteBudget chargeElements(long count, DType dtype) {
    return charge(count, dtype.isFixedWidth() ? dtype.byteWidth() : Integer.BYTES);
  }
}
