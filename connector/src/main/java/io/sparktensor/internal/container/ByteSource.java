package io.sparktensor.internal.container;

/**
 * A stream of bytes. One that finds its own content damaged throws {@link DamagedStreamException};
 * a failure of the storage beneath is an {@link java.io.UncheckedIOException}, which no read mode
 * mistakes for damage.
 */
public interface ByteSource extends AutoCloseable {
  /** Reads up to {@code length} bytes, and returns how many, or -1 at the end. */
  int read(byte[] into, int at, int length);

  /** Moves past damage, and returns the offset that reading goes on from, or -1 if it cannot. */
  default long recover() {
    return -1;
  }

  @Override
  default void close() {}
}
