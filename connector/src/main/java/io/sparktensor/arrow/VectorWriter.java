package io.sparktensor.arrow;

import io.sparktensor.internal.vector.ArrowErrors;
import io.sparktensor.internal.vector.ArrowTypes;
import io.sparktensor.internal.vector.BufferLease;
import io.sparktensor.internal.vector.FixedShapeExtension;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/** Makes one vector of flat values and the row splits above them. */
final class VectorWriter {
  private static final String CHILD_NAME = "item";

  /** One level of nesting: its type, its number of entries, and its offsets if it has any. */
  private record Level(FieldType type, int count, @Nullable Tensor offsets) {}

  private final BufferAllocator allocator;

  /** Buffers that the vector takes its own references to. */
  private final List<ArrowBuf> scratch = new ArrayList<>();

  VectorWriter(BufferAllocator allocator) {
    this.allocator = allocator;
  }

  FieldVector write(String name, List<Tensor> splits, Tensor values, boolean asExtension) {
    List<Level> levels = levels(splits, values.shape(), asExtension);
    Field field =
        new Field(
            levels.isEmpty() ? name : CHILD_NAME, ArrowTypes.fieldType(values.dtype()), List.of());
    for (int i = levels.size() - 1; i >= 0; i--) {
      field = new Field(i == 0 ? name : CHILD_NAME, levels.get(i).type, List.of(field));
    }
    FieldVector root = field.createVector(allocator);
    try {
      FieldVector vector = root;
      for (Level level : levels) {
        load(
            vector,
            level.count,
            level.offsets == null ? List.of() : List.of(bufferOf(level.offsets)));
        vector = vector.getChildrenFromFields().get(0);
      }
      load(vector, values.size(), valueBuffers(values));
      return root;
    } catch (RuntimeException e) {
      root.close();
      throw e;
    } finally {
      scratch.forEach(ArrowBuf::close);
    }
  }

  private static List<Level> levels(List<Tensor> splits, Shape shape, boolean asExtension) {
    if (shape.rank() == 0) {
      throw ArrowErrors.scalar();
    }
    List<Level> levels = new ArrayList<>();
    for (Tensor level : splits) {
      ArrowType type =
          level.dtype() == DType.INT32 ? ArrowType.List.INSTANCE : ArrowType.LargeList.INSTANCE;
      levels.add(new Level(new FieldType(false, type, null), level.size() - 1, level));
    }
    long count = shape.dim(0);
    long[] rowDims = Arrays.copyOfRange(shape.dims(), 1, shape.rank());
    for (long size : asExtension ? new long[] {Shape.of(rowDims).numElements()} : rowDims) {
      if (count > Integer.MAX_VALUE || size > Integer.MAX_VALUE) {
        throw ArrowErrors.tooManyRows(shape);
      }
      Map<String, String> metadata = asExtension ? FixedShapeExtension.metadata(rowDims) : Map.of();
      levels.add(
          new Level(
              new FieldType(false, new ArrowType.FixedSizeList((int) size), null, metadata),
              (int) count,
              null));
      count *= size;
    }
    return levels;
  }

  /** An empty validity buffer tells Arrow that nothing is null. */
  private void load(FieldVector vector, int count, List<ArrowBuf> buffers) {
    List<ArrowBuf> all = new ArrayList<>(List.of(allocator.getEmpty()));
    all.addAll(buffers);
    vector.loadFieldBuffers(new ArrowFieldNode(count, 0), all);
  }

  private List<ArrowBuf> valueBuffers(Tensor values) {
    if (values.dtype() == DType.BOOL) {
      byte[] bits = new byte[(int) ((values.size() + 7L) / 8)];
      for (int i = 0; i < values.size(); i++) {
        bits[i / 8] |= (byte) (values.getLong(i) << (i % 8));
      }
      return List.of(
          bufferOf(Tensor.wrap(DType.UINT8, Shape.of(bits.length), ByteBuffer.wrap(bits))));
    } else if (values.dtype().isFixedWidth()) {
      return List.of(bufferOf(values));
    }
    Tensor offsets =
        Tensor.of(IntStream.rangeClosed(0, values.size()).map(values::byteOffset).toArray());
    return List.of(bufferOf(offsets), bufferOf(values));
  }

  /** Shares a tensor's numbers if their memory can be kept alive, and copies them otherwise. */
  private ArrowBuf bufferOf(Tensor tensor) {
    ByteBuffer bytes = tensor.buffer();
    Tensor.Lease lease = tensor.lease().orElseGet(BufferLease::new);
    if (bytes.isDirect()
        && bytes.hasRemaining()
        && tensor.dtype().isFixedWidth()
        && lease instanceof BufferLease source) {
      Borrowed memory = new Borrowed(bytes);
      scratch.add(allocator.wrapForeignAllocation(memory));
      source.extendTo(memory.lease);
    } else {
      scratch.add(allocator.buffer(bytes.remaining()));
      scratch.get(scratch.size() - 1).nioBuffer(0, bytes.remaining()).put(bytes);
    }
    return scratch.get(scratch.size() - 1);
  }

  /** Memory that a tensor already has, under any allocator or none, kept until Arrow lets it go. */
  private static final class Borrowed extends ForeignAllocation {
    private final BufferLease lease = new BufferLease();

    @SuppressWarnings("UnusedVariable") // A direct buffer is freed once it is unreachable.
    private final ByteBuffer bytes;

    Borrowed(ByteBuffer bytes) {
      super(bytes.remaining(), MemoryUtil.getByteBufferAddress(bytes));
      this.bytes = bytes;
    }

    @Override
    protected void release0() {
      lease.close();
    }
  }
}
