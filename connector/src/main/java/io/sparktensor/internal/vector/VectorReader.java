package io.sparktensor.internal.vector;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.RaggedTensorValue;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorValue;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.LongStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.jspecify.annotations.Nullable;

/** Sees one vector as a tensor, from its outermost list down to its values. */
public final class VectorReader {
  private final String name;
  private final @Nullable BufferLease lease;

  /** Where the rows of each ragged dimension start, outermost first. */
  private final List<Tensor> splits = new ArrayList<>();

  /** The shape of the flat values so far: their number, then the uniform dimensions. */
  private final List<Long> dims = new ArrayList<>();

  /** With no lease, results are valid only while the vector is left as it is. */
  public VectorReader(String name, @Nullable BufferLease lease) {
    this.name = name;
    this.lease = lease;
  }

  public TensorValue read(FieldVector vector) {
    dims.add((long) vector.getValueCount());
    Tensor values = read(vector, 0, vector.getValueCount());
    if (splits.isEmpty()) {
      return values;
    }
    if (splits.stream().anyMatch(level -> level.dtype() == DType.INT64)) {
      splits.replaceAll(level -> level.cast(DType.INT64));
    }
    return RaggedTensorValue.ofNested(values, splits);
  }

  /** Returns the flat values beneath the entries of a vector from {@code from} up to {@code to}. */
  private Tensor read(FieldVector outer, long from, long to) {
    FieldVector vector =
        outer instanceof ExtensionTypeVector<?> extension ? extension.getUnderlyingVector() : outer;
    if (from < 0 || from > to || to > vector.getValueCount()) {
      throw ArrowErrors.outOfBounds(name);
    }
    for (int i = vector.getNullCount() > 0 ? (int) from : (int) to; i < to; i++) {
      if (vector.isNull(i)) {
        throw ArrowErrors.nullValue(name, outer.getName(), i);
      }
    }
    if (vector instanceof FixedSizeListVector list) {
      Arrays.stream(FixedShapeExtension.rowDims(outer.getField(), list.getListSize()))
          .forEach(dims::add);
      return read(list.getDataVector(), from * list.getListSize(), to * list.getListSize());
    } else if (vector instanceof ListVector || vector instanceof LargeListVector) {
      return readList(vector, (int) from, (int) to);
    }
    DType dtype = ArrowTypes.dtype(vector.getField());
    if (dtype == null) {
      throw ArrowErrors.unsupportedType(name, vector.getField());
    }
    Shape shape = Shape.of(dims.stream().mapToLong(Long::longValue).toArray());
    return values(vector, dtype, (int) from, shape);
  }

  /** Returns values from an index on, with whatever lies beneath the null ones. */
  public Tensor values(FieldVector vector, DType dtype, int from, Shape shape) {
    if (vector instanceof BitVector) {
      byte[] bytes = new byte[(int) shape.numElements()];
      ByteBuffer bits = view(vector.getDataBuffer(), 0, (from + 7L + bytes.length) / Byte.SIZE);
      for (int i = 0; i < bytes.length; i++) {
        bytes[i] = (byte) (bits.get((from + i) >>> 3) >> ((from + i) & 7) & 1);
      }
      return Tensor.wrap(dtype, shape, ByteBuffer.wrap(bytes));
    }
    return dtype.isFixedWidth()
        ? share(vector.getDataBuffer(), dtype, from, shape)
        : strings(vector, dtype, from, shape);
  }

  /** Returns the offsets of some lists as row splits, which start at 0. */
  Tensor rowSplits(Tensor offsets, DType dtype) {
    long first = offsets.getLong(0);
    if (first == 0) {
      return offsets.cast(dtype);
    }
    long[] splits = new long[offsets.size()];
    Arrays.setAll(splits, i -> offsets.getLong(i) - first);
    return Tensor.of(splits, dtype);
  }

  private Tensor readList(FieldVector list, int from, int to) {
    makeUniformDimsRagged();
    Tensor offsets =
        offsets(list, list instanceof LargeListVector ? DType.INT64 : DType.INT32, from, to);
    long first = offsets.getLong(0);
    long last = offsets.getLong(to - from);
    splits.add(rowSplits(offsets, offsets.dtype()));
    dims.set(0, last - first);
    return read(list.getChildrenFromFields().get(0), first, last);
  }

  /**
   * A ragged tensor has uniform dimensions only below its ragged ones, so those above get splits.
   */
  private void makeUniformDimsRagged() {
    while (dims.size() > 1) {
      long rows = dims.get(0);
      long width = dims.remove(1);
      splits.add(
          Tensor.of(
              LongStream.rangeClosed(0, rows).map(row -> row * width).toArray(), DType.INT32));
      dims.set(0, rows * width);
    }
  }

  /** A vector without rows need not have an offset. */
  Tensor offsets(FieldVector vector, DType dtype, int from, int to) {
    Shape shape = Shape.of(to - from + 1L);
    return from == to
        ? Tensor.zeros(dtype, shape)
        : share(vector.getOffsetBuffer(), dtype, from, shape);
  }

  private Tensor share(ArrowBuf buffer, DType dtype, long firstIndex, Shape shape) {
    ByteBuffer bytes =
        view(buffer, firstIndex * dtype.byteWidth(), shape.numElements() * dtype.byteWidth());
    if (lease != null) {
      lease.retain(buffer);
    }
    return Tensor.wrap(dtype, shape, bytes, lease);
  }

  private Tensor strings(FieldVector vector, DType dtype, int from, Shape shape) {
    int count = (int) shape.numElements();
    IntToLongFunction start;
    if (vector instanceof FixedSizeBinaryVector fixed) {
      start = i -> (long) (from + i) * fixed.getByteWidth();
    } else {
      DType offsetDType = vector instanceof BaseVariableWidthVector ? DType.INT32 : DType.INT64;
      start = offsets(vector, offsetDType, from, from + count)::getLong;
    }
    long first = start.applyAsLong(0);
    ByteBuffer bytes = view(vector.getDataBuffer(), first, start.applyAsLong(count) - first);
    int[] offsets = new int[count + 1];
    // An offset outside the bytes is kept outside them, for the tensor to refuse.
    for (int i = 0; i <= count; i++) {
      offsets[i] = (int) Math.max(Math.min(start.applyAsLong(i) - first, Integer.MAX_VALUE), -1);
    }
    Tensor strings = Tensor.wrapStrings(dtype, shape, bytes, offsets);
    return lease == null ? strings : strings.copy();
  }

  /** Arrow's own bounds checks can be switched off, so these do not rely on them. */
  private ByteBuffer view(ArrowBuf buffer, long start, long length) {
    if (start < 0 || length < 0 || length > buffer.capacity() - start) {
      throw ArrowErrors.outOfBounds(name);
    } else if (length > Integer.MAX_VALUE - 8) {
      throw ArrowErrors.tooLarge(name, length);
    }
    return length == 0 ? ByteBuffer.allocate(0) : buffer.nioBuffer(start, (int) length);
  }
}
