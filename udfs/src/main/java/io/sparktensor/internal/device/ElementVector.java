package io.sparktensor.internal.device;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.sparktensor.arrow.ArrowTensors;
import io.sparktensor.arrow.Shared;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.nio.ByteBuffer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarBinaryVector;

/**
 * Gathers the elements of many rows, end to end in one Arrow vector, for one call of a device.
 * Resources and variants, which we hold serialized, are gathered as strings.
 */
public final class ElementVector implements AutoCloseable {
  /** Small, since a batch may have as many vectors as rows. */
  private static final int FIRST_CAPACITY = 16;

  private final FieldVector vector;
  private final int width;
  private int count;

  /** A view of the vector's data, if it holds numbers. */
  private ByteBuffer numbers = ByteBuffer.allocate(0);

  public ElementVector(DType dtype, BufferAllocator memory) {
    Tensor none = Tensor.zeros(dtype.isFixedWidth() ? dtype : DType.STRING, Shape.of(0));
    try (FieldVector empty = ArrowTensors.toVector(none, "elements", memory)) {
      this.vector = empty.getField().createVector(memory);
    }
    this.width = dtype.byteWidth();
    vector.setInitialCapacity(FIRST_CAPACITY);
    vector.allocateNew();
  }

  /** Appends the elements of a tensor of this vector's dtype. */
  public void add(Tensor tensor) {
    if (vector instanceof VarBinaryVector) {
      for (int i = 0; i < tensor.size(); i++) {
        addString(tensor.getBytes(i));
      }
    } else if (vector instanceof BitVector bits) {
      for (int i = 0; i < tensor.size(); i++) {
        bits.setSafe(count++, (int) tensor.getLong(i));
      }
    } else {
      int start = reserve(tensor.size());
      numbers.put(start, tensor.buffer(), 0, tensor.size() * width);
    }
  }

  /** Appends a number of four bytes, by its bits. */
  public void addInt(int bits) {
    int start = reserve(1);
    numbers.putInt(start, bits);
  }

  /** Appends a number of eight bytes, by its bits. */
  public void addLong(long bits) {
    int start = reserve(1);
    numbers.putLong(start, bits);
  }

  public void addString(byte[] bytes) {
    ((VarBinaryVector) vector).setSafe(count++, bytes);
  }

  /** Counts in more numbers, and returns where their bytes start. */
  private int reserve(int more) {
    int start = count * width;
    count = Math.addExact(count, more);
    if (Math.multiplyExact(count, width) > numbers.capacity()) {
      while (vector.getValueCapacity() < count) {
        vector.reAlloc();
      }
      int bytes = (int) Math.min((long) vector.getValueCapacity() * width, Integer.MAX_VALUE);
      numbers = vector.getDataBuffer().nioBuffer(0, bytes).order(LITTLE_ENDIAN);
    }
    return start;
  }

  /** Returns all the elements as a tensor of rank 1, which is closed before more are added. */
  public Shared<Tensor> share() {
    return ArrowTensors.shareDense(vector());
  }

  /** Returns the vector, complete. It stays this object's. */
  FieldVector vector() {
    vector.getValidityBuffer().setOne(0L, (count + 7L) / Byte.SIZE);
    vector.setValueCount(count);
    return vector;
  }

  /** Drops the elements, and keeps their room. */
  public void clear() {
    count = 0;
    vector.setValueCount(0);
  }

  @Override
  public void close() {
    numbers = ByteBuffer.allocate(0);
    vector.close();
  }
}
