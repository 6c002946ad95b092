package io.sparktensor.proto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.RaggedTensorValue;
import io.sparktensor.tensor.RandomTensors;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorException;
import io.sparktensor.tensor.TensorList;
import io.sparktensor.tensor.TensorValue;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.TensorProto;
import org.tensorflow.proto.TensorShapeProto;
import org.tensorflow.proto.VariantTensorDataProto;

class TensorProtosTest {
  @Property(tries = 100, seed = "1")
  void everyDTypeComesBackInBothLayouts(@ForAll long seed) {
    Random random = new Random(seed);
    for (DType dtype : RandomTensors.DTYPES) {
      Tensor dense =
          RandomTensors.dense(random, dtype, RandomTensors.shape(random, 1 + random.nextInt(3)));
      RaggedTensorValue ragged = RandomTensors.ragged(random, dtype);
      TensorList nested = TensorList.of(List.of(TensorProtos.toVariant(ragged)));
      for (TensorValue value : List.of(dense, ragged, TensorList.fromTensor(dense), nested)) {
        for (Layout layout : Layout.values()) {
          assertThat(TensorProtos.decode(TensorProtos.encode(value, layout))).isEqualTo(value);
        }
      }
      assertThat(TensorProtos.fromVariant(nested.get(0))).isEqualTo(ragged);
      assertThat(
              StructuredValues.decode(StructuredValues.encode(dense, StructuredValues.Kind.NUMPY)))
          .isEqualTo(dense);
    }
  }

  @Test
  void decodeCopiesAndViewShares() {
    byte[] bytes = TensorProtos.encode(Tensor.of((byte) 1));
    byte[] padded = ByteBuffer.allocate(bytes.length + 4).put(2, bytes).array();
    Tensor copy = TensorProtos.decode(bytes, Tensor.class);
    TensorValue view = TensorProtos.view(padded, 2, bytes.length, 1);
    bytes[bytes.length - 1] = 9;
    padded[bytes.length + 1] = 9;
    assertThat(copy).isEqualTo(Tensor.of((byte) 1));
    assertThat(view).isEqualTo(Tensor.of((byte) 9));
    assertThatThrownBy(() -> TensorProtos.decode(bytes, TensorList.class))
        .hasMessage("Expected a tensor list, but found a dense tensor.");
  }

  @Test
  void aViewSharesOneStringToo() {
    byte[] bytes = TensorProtos.encode(Tensor.of("cat"));
    Tensor copy = TensorProtos.decode(bytes, Tensor.class);
    TensorValue view = TensorProtos.view(bytes, 0, bytes.length, 100);
    bytes[bytes.length - 1] = 'r';
    assertThat(copy).isEqualTo(Tensor.of("cat"));
    assertThat(view).isEqualTo(Tensor.of("car"));
  }

  @Test
  void aFewBytesCannotClaimMuchMemory() {
    assertRefused(proto(DataType.DT_FLOAT, 1L << 40).addFloatVal(1), "limit is 268435456");
    assertRefused(proto(DataType.DT_COMPLEX128, 1L << 62), "limit");
    assertRefused(proto(DataType.DT_STRING, 1L << 40), "limit");
    assertRefused(
        proto(DataType.DT_STRING, 1 << 20).addStringVal(ByteString.copyFrom(new byte[1 << 12])),
        "limit");
    assertRefused(proto(DataType.DT_FLOAT, 1L << 40, 1L << 40), "overflows");
    TensorList reserved =
        TensorList.ofSlots(Collections.nCopies(3, null), DType.INT8, Shape.of(1 << 27), -1);
    assertThatThrownBy(() -> TensorProtos.decode(TensorProtos.encode(reserved)))
        .hasMessageContaining("limit");
  }

  @Test
  void theTensorsOfOneVariantShareTheLimit() {
    Tensor element = Tensor.of(new int[100]);
    byte[] bytes = TensorProtos.encode(TensorList.of(List.of(element, element)));
    assertThat(TensorProtos.decode(bytes, TensorList.class, 810).size()).isEqualTo(2);
    assertThatThrownBy(() -> TensorProtos.decode(bytes, TensorList.class, 790))
        .hasMessageContaining("limit is 790");
  }

  @Test
  void longVarintsCountTowardsTheLimit() {
    Tensor negative = Tensor.fill(Shape.of(10_000), (byte) -1);
    assertThat(TensorProtos.encode(negative, Layout.CONTENT, 10_000)).hasSizeLessThan(10_020);
    assertThatThrownBy(() -> TensorProtos.encode(negative, Layout.FIELDS, 10_000))
        .hasMessageContaining("limit");
  }

  @Test
  void variantsNest32Deep() {
    TensorValue value = Tensor.of(1);
    for (int depth = 0; depth < 32; depth++) {
      value = TensorList.of(List.of(TensorProtos.toVariant(value)));
    }
    assertThat(TensorProtos.decode(TensorProtos.encode(value))).isEqualTo(value);
    for (int depth = 32; depth < 3000; depth++) {
      value = TensorList.of(List.of(TensorProtos.toVariant(value)));
      if (depth == 32 || depth == 2999) {
        byte[] bytes = TensorProtos.encode(value);
        assertThatThrownBy(() -> TensorProtos.decode(bytes))
            .hasMessageContaining("at most 32 deep");
      }
    }
  }

  @Test
  void deepGroupsDoNotOverflowTheStack() {
    byte[] groups = new byte[100_000];
    Arrays.fill(groups, (byte) 0x0B);
    assertThatThrownBy(() -> TensorProtos.decode(groups)).isInstanceOf(TensorException.class);
  }

  @Test
  void whatIsUnsupportedIsNamed() {
    assertRefused(proto(DataType.DT_FLOAT8_E5M2), "float8_e5m2");
    assertRefused(proto(DataType.DT_UINT4), "uint4 (number 30)");
    assertRefused(proto(DataType.DT_FLOAT_REF), "float32_ref");
    assertRefused(variant("Mine", ""), "'Mine'");
  }

  @Test
  void badListsAreRefused() {
    assertRefused(variant("tensorflow::TensorList", "ffffffffff1f0301"), "more unset slots");
    assertRefused(variant("tensorflow::TensorList", "0200000301"), "out of order");
    assertRefused(variant("tensorflow::TensorList", "01010301"), "out of range");
    assertRefused(variant("tensorflow::TensorList", "00"), "cut short");
  }

  @Test
  void theLastFieldOfAStructuredValueCounts() {
    String tensor = "ba0307080312003a0107";
    assertThat(StructuredValues.decode(HexFormat.of().parseHex("6006" + tensor)))
        .isEqualTo(Tensor.of(7));
    assertThatThrownBy(() -> StructuredValues.decode(HexFormat.of().parseHex(tensor + "6006")))
        .hasMessageContaining("no tensor");
  }

  private static TensorProto.Builder proto(DataType dtype, long... dims) {
    TensorShapeProto.Builder shape = TensorShapeProto.newBuilder();
    Arrays.stream(dims).forEach(dim -> shape.addDimBuilder().setSize(dim));
    return TensorProto.newBuilder().setDtype(dtype).setTensorShape(shape);
  }

  private static TensorProto.Builder variant(String typeName, String metadataHex) {
    return proto(DataType.DT_VARIANT)
        .addVariantVal(
            VariantTensorDataProto.newBuilder()
                .setTypeName(typeName)
                .setMetadata(ByteString.fromHex(metadataHex)));
  }

  private static void assertRefused(TensorProto.Builder proto, String reason) {
    assertThatThrownBy(() -> TensorProtos.decode(proto.build().toByteArray()))
        .isInstanceOf(TensorException.class)
        .hasMessageContaining(reason);
  }
}
