package io.sparktensor.arrow;

import io.sparktensor.internal.vector.ArrowErrors;
import io.sparktensor.internal.vector.BufferLease;
import io.sparktensor.internal.vector.VectorReader;
import io.sparktensor.tensor.RaggedTensorValue;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorException;
import io.sparktensor.tensor.TensorValue;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;

/**
 * Arrow vectors as tensors, and tensors as Arrow vectors.
 *
 * <p>A vector's rows are the first dimension. Primitive, string and binary vectors, {@code
 * FixedSizeList} and the {@code arrow.fixed_shape_tensor} extension are dense tensors. {@code List}
 * and {@code LargeList} are ragged tensors, whose row splits are their offsets.
 *
 * <p>Numbers outside the heap are shared, not copied, and stay allocated until both sides have
 * closed, in either order. Neither side may be written to meanwhile, and the allocator closes last.
 * Booleans and strings are copied, and so are tensors on the heap, which Arrow cannot address.
 */
public final class ArrowTensors {
  private ArrowTensors() {}

  /**
   * Returns a vector as a dense tensor, which the caller must close.
   *
   * @throws TensorException if it holds a null, a list of varying length or an unsupported type
   */
  public static Shared<Tensor> shareDense(FieldVector vector) {
    return share(vector, Tensor.class);
  }

  /**
   * Returns a vector with a {@code List} or {@code LargeList} in it as a ragged tensor, which the
   * caller must close.
   *
   * @throws TensorException if it holds a null, no such list, bad offsets or an unsupported type
   */
  public static Shared<RaggedTensorValue> shareRagged(FieldVector vector) {
    return share(vector, RaggedTensorValue.class);
  }

  private static <T extends TensorValue> Shared<T> share(FieldVector vector, Class<T> kind) {
    BufferLease lease = new BufferLease();
    try {
      TensorValue value = new VectorReader(vector.getName(), lease).read(vector);
      if (!kind.isInstance(value)) {
        throw ArrowErrors.wrongKind(vector.getName(), value instanceof Tensor);
      }
      return new Shared<>(kind.cast(value), lease);
    } catch (RuntimeException e) {
      lease.close();
      throw e;
    }
  }

  /**
   * Returns a new vector, which the caller must close, with a {@code FixedSizeList} for each
   * dimension after the first.
   *
   * @throws TensorException if the tensor is a scalar, or has 2^31 rows or more
   */
  public static FieldVector toVector(Tensor tensor, String name, BufferAllocator allocator) {
    return new VectorWriter(allocator).write(name, List.of(), tensor, false);
  }

  /**
   * Returns a new vector, which the caller must close, with a {@code List} for each level of {@code
   * int32} row splits, or a {@code LargeList} for {@code int64}.
   */
  public static FieldVector toVector(
      RaggedTensorValue ragged, String name, BufferAllocator allocator) {
    return new VectorWriter(allocator)
        .write(name, ragged.nestedRowSplits(), ragged.flatValues(), false);
  }

  /**
   * Returns a new vector, which the caller must close, whose field is marked as an {@code
   * arrow.fixed_shape_tensor} with one tensor for each entry of the first dimension.
   *
   * @throws TensorException if the tensor is a scalar, or has 2^31 rows or more
   */
  public static FieldVector toFixedShapeVector(
      Tensor tensor, String name, BufferAllocator allocator) {
    return new VectorWriter(allocator).write(name, List.of(), tensor, true);
  }
}
