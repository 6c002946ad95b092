package io.sparktensor.proto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.RaggedTensorValue;
import io.sparktensor.tensor.RandomTensors;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorException;
import io.sparktensor.tensor.TensorList;
import io.sparktensor.tensor.TensorValue;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;
import org.tensorflow.EagerSession;
import org.tensorflow.OperationBuilder;
import org.tensorflow.Output;
import org.tensorflow.exceptions.TFInvalidArgumentException;
import org.tensorflow.ndarray.NdArrays;
import org.tensorflow.op.Ops;
import org.tensorflow.proto.DataType;
import org.tensorflow.types.TString;

/** TensorFlow's own kernels judge what we write, and what we make of damaged bytes. */
class TensorFlowAgreementTest {
  /** TensorFlow parses quantized tensors, but has no kernel that serializes them. */
  private static final List<DType> PLAIN =
      RandomTensors.DTYPES.stream().filter(dtype -> !dtype.name().startsWith("Q")).toList();

  private EagerSession session;

  @BeforeTry
  void openSession() {
    session = EagerSession.create();
  }

  @AfterTry
  void closeSession() {
    session.close();
  }

  @Property(tries = 20, seed = "1")
  void denseTensorsInBothLayouts(@ForAll long seed) {
    Random random = new Random(seed);
    for (DType dtype : RandomTensors.DTYPES) {
      Tensor tensor =
          RandomTensors.dense(random, dtype, RandomTensors.shape(random, random.nextInt(4)));
      DType stored = DType.parse(dtype.name().replaceFirst("^Q", ""));
      for (Layout layout : Layout.values()) {
        Output<?> parsed = parse(TensorProtos.encode(tensor, layout), dtype);
        if (stored == dtype) {
          assertSame(parsed, tensor);
        } else {
          assertSame(
              run(op("Bitcast", parsed).setAttr("type", typeOf(stored))),
              Tensor.wrap(stored, tensor.shape(), tensor.buffer()));
        }
      }
    }
  }

  @Property(tries = 10, seed = "2")
  void raggedTensors(@ForAll long seed) {
    Random random = new Random(seed);
    for (DType dtype : PLAIN) {
      RaggedTensorValue ragged = RandomTensors.ragged(random, dtype);
      assertSame(parse(TensorProtos.encode(ragged, Layout.FIELDS), DType.VARIANT), ragged);
      if (dtype != DType.BFLOAT16) {
        Output<?>[] splits =
            ragged.nestedRowSplits().stream().map(this::give).toArray(Output<?>[]::new);
        assertSame(
            run(
                op("RaggedTensorToVariant")
                    .addInputList(splits)
                    .addInput(give(ragged.flatValues()))
                    .setAttr("batched_input", false)),
            ragged);
      }
    }
  }

  @Property(tries = 10, seed = "3")
  void lists(@ForAll long seed) {
    Random random = new Random(seed);
    for (DType dtype : PLAIN) {
      Tensor tensor =
          RandomTensors.dense(random, dtype, RandomTensors.shape(random, 1 + random.nextInt(3)));
      TensorList list = TensorList.fromTensor(tensor);
      Output<?> elementShape = give(list.elementShape().toTensor());
      assertSame(run(op("TensorListFromTensor", give(tensor), elementShape)), list);
      assertSame(
          run(
              op("TensorListStack", give(list), elementShape)
                  .setAttr("element_dtype", typeOf(dtype))),
          list.stack());
    }
  }

  @Property(tries = 20, seed = "4")
  void fillAndReshape(@ForAll long seed) {
    Random random = new Random(seed);
    for (DType dtype : PLAIN) {
      Tensor scalar = RandomTensors.dense(random, dtype, Shape.scalar());
      Shape shape = RandomTensors.shape(random, random.nextInt(4));
      Tensor filled = Tensor.fill(shape, scalar);
      assertSame(run(op("Fill", give(shape.toTensor()), give(scalar))), filled);
      long[] dims = random.longs(random.nextInt(4), -1, 4).toArray();
      assertSameOutcome(
          () -> run(op("Reshape", give(filled), give(Tensor.of(dims)))),
          () -> filled.reshape(dims),
          filled + " as " + Arrays.toString(dims));
    }
  }

  @Property(tries = 150, seed = "5")
  void damagedBytesAreReadOrRefusedAlike(@ForAll long seed) {
    Random random = new Random(seed);
    for (DType dtype : PLAIN) {
      Tensor tensor =
          RandomTensors.dense(random, dtype, RandomTensors.shape(random, random.nextInt(3)));
      byte[] bytes =
          TensorProtos.encode(tensor, random.nextInt(2) == 0 ? Layout.CONTENT : Layout.FIELDS);
      // The first two bytes hold the dtype, which TensorFlow must be told.
      bytes[random.nextInt(2, bytes.length)] ^=
          (byte) (random.nextBoolean() ? 1 << random.nextInt(8) : random.nextInt());
      Throwable refusal = catchThrowable(() -> TensorProtos.decode(bytes, Tensor.class, 1 << 20));
      // TensorFlow has no size limit, and would try to allocate whatever is claimed.
      boolean comparable =
          refusal == null
              ? TensorProtos.decode(bytes).dtype() == dtype
              : !refusal.getMessage().contains("limit");
      if (comparable) {
        assertSameOutcome(
            () -> parse(bytes, dtype),
            () -> TensorProtos.decode(bytes),
            HexFormat.of().formatHex(bytes));
      }
    }
  }

  private void assertSameOutcome(
      Supplier<Output<?>> theirs, Supplier<TensorValue> ours, String input) {
    byte[] expected;
    try {
      expected = serialize(theirs.get());
    } catch (TFInvalidArgumentException refused) {
      assertThat(catchThrowable(ours::get)).as(input).isInstanceOf(TensorException.class);
      return;
    }
    assertThat(catchThrowable(ours::get)).as(input).isNull();
    assertThat(TensorProtos.encode(ours.get())).as(input).isEqualTo(expected);
  }

  private void assertSame(Output<?> theirs, TensorValue ours) {
    assertThat(TensorProtos.encode(ours)).as("%s", ours).isEqualTo(serialize(theirs));
  }

  private Output<?> give(TensorValue value) {
    return parse(
        TensorProtos.encode(value), value instanceof Tensor ? value.dtype() : DType.VARIANT);
  }

  private Output<?> parse(byte[] bytes, DType dtype) {
    try (TString scalar = TString.tensorOfBytes(NdArrays.scalarOfObject(bytes))) {
      return run(
          op("ParseTensor", Ops.create(session).constantOf(scalar).asOutput())
              .setAttr("out_type", typeOf(dtype)));
    }
  }

  private byte[] serialize(Output<?> tensor) {
    return ((TString) run(op("SerializeTensor", tensor)).asTensor()).asBytes().getObject();
  }

  private OperationBuilder op(String type, Output<?>... inputs) {
    OperationBuilder builder = session.opBuilder(type, type, session.baseScope());
    Arrays.stream(inputs).forEach(builder::addInput);
    return builder;
  }

  private static Output<?> run(OperationBuilder op) {
    return op.build().output(0);
  }

  private static DataType typeOf(DType dtype) {
    return DataType.forNumber(dtype.number());
  }
}
