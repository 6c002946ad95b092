package io.sparktensor.internal.vector;

import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** Hands out allocators under one root, so that what is in use can be seen in one place. */
public final class ArrowMemory {
  private static final BufferAllocator ROOT = new RootAllocator();

  private ArrowMemory() {}

  /** A child allocator, which the caller closes. */
  public static BufferAllocator newAllocator(String name, long limit) {
    return ROOT.newChildAllocator(name, 0, limit);
  }

  /** The bytes that all open readers and writers of this JVM hold. */
  public static long bytesInUse() {
    return ROOT.getAllocatedMemory();
  }
}
