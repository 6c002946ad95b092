package io.sparktensor.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.RaggedTensorValue;
import io.sparktensor.tensor.RandomTensors;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorValue;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Closing the allocator after each test fails it if a buffer leaked or was freed twice. */
class ArrowTensorsTest {
  private static final ArrowType INT32 = new ArrowType.Int(32, true);

  private final BufferAllocator allocator = new RootAllocator();

  @AfterEach
  void nothingLeaks() {
    assertThat(org.apache.arrow.memory.util.AssertionUtil.isAssertionsEnabled())
        .as("the debug allocator is on")
        .isTrue();
    allocator.close();
  }

  @Test
  void everyDTypeSurvivesArrowsStreamFormat() throws IOException {
    Random random = new Random(1);
    for (int round = 0; round < 10; round++) {
      for (DType dtype : RandomTensors.DTYPES) {
        Tensor dense =
            RandomTensors.dense(random, dtype, RandomTensors.shape(random, 1 + random.nextInt(3)));
        assertComesBack(dense, ArrowTensors.toVector(dense, "v", allocator));
        assertComesBack(dense, ArrowTensors.toFixedShapeVector(dense, "v", allocator));
        RaggedTensorValue ragged = RandomTensors.ragged(random, dtype);
        assertComesBack(ragged, ArrowTensors.toVector(ragged, "v", allocator));
      }
    }
  }

  private void assertComesBack(TensorValue value, FieldVector vector) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (VectorSchemaRoot root = VectorSchemaRoot.of(vector);
        ArrowStreamWriter writer = new ArrowStreamWriter(root, null, bytes)) {
      writer.writeBatch();
    }
    try (ArrowStreamReader reader =
        new ArrowStreamReader(new ByteArrayInputStream(bytes.toByteArray()), allocator)) {
      assertThat(reader.loadNextBatch()).isTrue();
      FieldVector read = reader.getVectorSchemaRoot().getVector(0);
      try (Shared<?> shared =
          value instanceof Tensor
              ? ArrowTensors.shareDense(read)
              : ArrowTensors.shareRagged(read)) {
        assertThat(shared.get()).isEqualTo(value);
      }
    }
  }

  @Test
  void numbersAndOffsetsAreSharedBothWays() {
    try (ListVector lists = lists(ints(1, 2, 3, 4), 0, 1, 4);
        Shared<RaggedTensorValue> shared = ArrowTensors.shareRagged(lists);
        BufferAllocator other = new RootAllocator();
        FieldVector again = ArrowTensors.toVector(shared.get(), "v", other);
        FieldVector row =
            ArrowTensors.toVector(shared.get().flatValues().reshape(2, 2).row(1), "v", allocator)) {
      long data = lists.getDataVector().getDataBufferAddress();
      assertThat(MemoryUtil.getByteBufferAddress(shared.get().flatValues().buffer()))
          .isEqualTo(data);
      assertThat(MemoryUtil.getByteBufferAddress(shared.get().rowSplits().buffer()))
          .isEqualTo(lists.getOffsetBufferAddress());
      assertThat(again.getChildrenFromFields().get(0).getDataBufferAddress()).isEqualTo(data);
      assertThat(again.getOffsetBufferAddress()).isEqualTo(lists.getOffsetBufferAddress());
      assertThat(row.getDataBufferAddress()).isEqualTo(data + 8);
      assertThat(again).hasToString("[[1], [2,3,4]]");
    }
  }

  @Test
  void aDirectBufferIsSharedToo() {
    ByteBuffer direct = ByteBuffer.allocateDirect(8);
    try (FieldVector vector =
        ArrowTensors.toVector(Tensor.wrap(DType.FLOAT32, Shape.of(2), direct), "v", allocator)) {
      assertThat(vector.getDataBufferAddress()).isEqualTo(MemoryUtil.getByteBufferAddress(direct));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"012", "021", "102", "120", "201", "210"})
  void theBufferLastsUntilTheLastSideCloses(String order) {
    IntVector source = ints(7, 8);
    Shared<Tensor> shared = ArrowTensors.shareDense(source);
    FieldVector exported = ArrowTensors.toVector(shared.get(), "v", allocator);
    List<Supplier<Object>> readers =
        List.of(
            () -> source.get(1), () -> shared.get().toList().get(1), () -> exported.getObject(1));
    List<Runnable> closers = List.of(source::close, shared::close, exported::close);
    for (int step = 0; step < 3; step++) {
      assertThat(allocator.getAllocatedMemory()).isPositive();
      order
          .substring(step)
          .chars()
          .forEach(side -> assertThat(readers.get(side - '0').get()).isEqualTo(8));
      closers.get(order.charAt(step) - '0').run();
    }
    closers.forEach(Runnable::run);
    assertThat(allocator.getAllocatedMemory()).isZero();
  }

  @Test
  void aClosedTensorRefusesToBeRead() {
    Tensor view;
    Tensor copy;
    try (IntVector vector = ints(7);
        Shared<Tensor> shared = ArrowTensors.shareDense(vector)) {
      view = shared.get().reshape(1, 1);
      copy = view.copy();
    }
    assertThat(copy.getLong(0)).isEqualTo(7);
    assertThat(view).hasToString("dense int32 [1, 1]: closed");
    assertThatThrownBy(() -> view.getLong(0)).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> ArrowTensors.toVector(view, "v", allocator))
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void stringsAndBooleansAreCopied() {
    try (VarCharVector text = new VarCharVector("v", allocator);
        LargeVarBinaryVector large = new LargeVarBinaryVector("v", allocator);
        FixedSizeBinaryVector fixed = new FixedSizeBinaryVector("v", allocator, 2);
        BitVector bits = new BitVector("v", allocator)) {
      text.setSafe(0, "é".getBytes(UTF_8));
      large.setSafe(0, "é".getBytes(UTF_8));
      fixed.setSafe(0, "é".getBytes(UTF_8));
      bits.setSafe(0, 1);
      for (FieldVector vector : List.of(text, large, fixed, bits)) {
        vector.setValueCount(1);
        try (Shared<Tensor> shared = ArrowTensors.shareDense(vector)) {
          vector.reset();
          assertThat(shared.get().toList()).containsExactly(vector == bits ? (Object) true : "é");
        }
      }
    }
  }

  @Test
  void datesAreTheirDays() {
    try (DateDayVector dates = new DateDayVector("v", allocator)) {
      dates.setSafe(0, 19_000);
      dates.setValueCount(1);
      assertShows(dates, false, "dense int32 [1]: [19000]");
    }
  }

  @Test
  void offsetsNeedNotStartAtZero() {
    try (ListVector lists = lists(ints(1, 2, 3, 4), 1, 1, 3)) {
      assertShows(lists, true, "ragged int32 [2, ?]: [[], [2, 3]]");
    }
  }

  @Test
  void aFixedSizeListAboveAListIsRagged() {
    Field inner =
        new Field(
            "item",
            FieldType.nullable(ArrowType.LargeList.INSTANCE),
            List.of(Field.nullable("item", INT32)));
    try (FixedSizeListVector pairs =
        (FixedSizeListVector)
            new Field("v", FieldType.nullable(new ArrowType.FixedSizeList(2)), List.of(inner))
                .createVector(allocator)) {
      pairs.allocateNew();
      LargeListVector lists = (LargeListVector) pairs.getDataVector();
      pairs.setNotNull(0);
      for (int i = 0; i < 2; i++) {
        lists.startNewValue(i);
        lists.endValue(i, i);
      }
      ((IntVector) lists.getDataVector()).setSafe(0, 5);
      pairs.setValueCount(1);
      assertShows(pairs, true, "ragged int32 [1, ?, ?]: [[[], [5]]]");
    }
  }

  @Test
  void theExtensionGivesTheShapeOfARow() {
    try (FieldVector good =
            extension("{\"dim_names\":[\"a\",\"b\"],\"shape\":[2,3],\"permutation\":[0,1]}");
        FieldVector wrongSize = extension("{\"shape\":[2,2]}");
        FieldVector permuted = extension("{\"shape\":[2,3],\"permutation\":[1,0]}");
        FieldVector written =
            ArrowTensors.toFixedShapeVector(Tensor.of(new int[1][2][3]), "v", allocator)) {
      assertShows(good, false, "dense int32 [0, 2, 3]: []");
      assertThatThrownBy(() -> ArrowTensors.shareDense(wrongSize))
          .hasMessageContaining("no shape of 6");
      assertThatThrownBy(() -> ArrowTensors.shareDense(permuted))
          .hasMessageContaining("permutation [1,0]");
      assertThat(written.getField().getMetadata())
          .containsEntry("ARROW:extension:metadata", "{\"shape\":[2,3]}");
    }
  }

  @Test
  void whatATensorCannotHoldIsRefusedWithoutALeak() {
    try (ListVector withNull = lists(ints(1, 2), 0, 2);
        ListVector pastTheEnd = lists(ints(1, 2), 0, 3);
        ListVector decreasing = lists(ints(1, 2), 0, 2, 1, 2);
        DecimalVector decimals = new DecimalVector("price", allocator, 10, 2)) {
      withNull.getDataVector().setNull(1);
      assertThatThrownBy(() -> ArrowTensors.shareRagged(withNull))
          .hasMessageContaining("null at index 1");
      assertThatThrownBy(() -> ArrowTensors.shareRagged(pastTheEnd))
          .hasMessageContaining("outside its data");
      assertThatThrownBy(() -> ArrowTensors.shareRagged(decreasing))
          .hasMessageContaining("never decrease");
      assertThatThrownBy(() -> ArrowTensors.shareRagged(decreasing.getDataVector()))
          .hasMessageContaining("shareDense");
      assertThatThrownBy(() -> ArrowTensors.shareDense(decimals)).hasMessageContaining("`price`");
      assertThatThrownBy(() -> ArrowTensors.toVector(Tensor.of(1), "v", allocator))
          .hasMessageContaining("scalar");
    }
  }

  private static void assertShows(FieldVector vector, boolean ragged, String text) {
    try (Shared<?> shared =
        ragged ? ArrowTensors.shareRagged(vector) : ArrowTensors.shareDense(vector)) {
      assertThat(shared.get()).hasToString(text);
    }
  }

  private IntVector ints(int... values) {
    IntVector vector = new IntVector("v", allocator);
    IntStream.range(0, values.length).forEach(i -> vector.setSafe(i, values[i]));
    vector.setValueCount(values.length);
    return vector;
  }

  /** Takes over the values, and checks nothing about the offsets. */
  private ListVector lists(IntVector values, int... offsets) {
    ListVector lists = ListVector.empty("v", allocator);
    values.makeTransferPair(lists.addOrGetVector(FieldType.nullable(INT32)).getVector()).transfer();
    try (IntVector buffer = ints(offsets)) {
      lists.loadFieldBuffers(
          new ArrowFieldNode(offsets.length - 1, 0),
          List.of(allocator.getEmpty(), buffer.getDataBuffer()));
    }
    return lists;
  }

  private FieldVector extension(String json) {
    Map<String, String> metadata =
        Map.of(
            "ARROW:extension:name", "arrow.fixed_shape_tensor", "ARROW:extension:metadata", json);
    FieldType type = new FieldType(true, new ArrowType.FixedSizeList(6), null, metadata);
    return new Field("v", type, List.of(Field.nullable("item", INT32))).createVector(allocator);
  }
}
