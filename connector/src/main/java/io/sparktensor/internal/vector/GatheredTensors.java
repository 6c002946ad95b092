package io.sparktensor.internal.vector;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;

/** The elements of many tensors of one dtype, end to end in a column, for one call of a device. */
public record GatheredTensors(Column column, DType dtype) {
  /** Numbers that no type has are held as their bytes. */
  public static GatheredTensors of(DType dtype, ColumnMemory memory) {
    Type own = Type.holding(dtype);
    boolean holds = own.isBytes() || (own.isPrimitive() && own.dtype() == dtype);
    return new GatheredTensors(memory.add(holds ? own : Type.of(TypeId.BYTE)), dtype);
  }

  public void add(Tensor tensor) {
    column.addElements(tensor, 0, tensor.size());
  }

  /** A view of all elements, which holds until the column changes. */
  public Tensor flat() {
    long count = dtype.isFixedWidth() ? column.byteSize() / dtype.byteWidth() : column.size();
    return new VectorReader("inputs", null).values(column.vector, dtype, 0, Shape.of(count));
  }
}
