package io.sparktensor.internal.vector;

import io.sparktensor.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;

/** One reference to each of some Arrow buffers, given up once. */
public final class BufferLease implements Tensor.Lease {
  private final List<ArrowBuf> buffers = new ArrayList<>();
  private volatile boolean open = true;

  synchronized void retain(ArrowBuf buffer) {
    buffer.getReferenceManager().retain();
    buffers.add(buffer);
  }

  /** Makes another lease hold the same buffers, for as long as it likes. */
  public synchronized void extendTo(BufferLease other) {
    buffers.forEach(other::retain);
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  public synchronized void close() {
    open = false;
    buffers.forEach(buffer -> buffer.getReferenceManager().release());
    buffers.clear();
  }
}
