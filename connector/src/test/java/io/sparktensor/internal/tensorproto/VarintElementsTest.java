package io.sparktensor.internal.tensorproto;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.CodedOutputStream;
import io.sparktensor.internal.protobuf.Slice;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Tensor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VarintElementsTest {
  /** One extreme value among small ones takes its chunk off the shortcut. */
  @ParameterizedTest
  @CsvSource({
    "int16, -1",
    "uint16, 65535",
    "int32, 268435455",
    "int32, 268435456",
    "int32, -1",
    "uint32, 4294967295",
    "int64, 4294967296"
  })
  void aLongRunComesBack(String dtype, long extreme) {
    long[] values = new Random(1).longs(1300, 0, 30_000).toArray();
    values[700] = extreme;
    Tensor run = Tensor.of(values, DType.parse(dtype));
    VarintElements elements = new VarintElements(run);
    byte[] bytes = new byte[(int) elements.size(0, values.length)];
    ByteBuffer back = ByteBuffer.allocate((int) run.byteSize()).order(ByteOrder.LITTLE_ENDIAN);

    assertThat(elements.put(0, values.length, bytes, 0)).isEqualTo(bytes.length);
    VarintElements.read(new Slice(bytes), run.dtype(), back);

    assertThat(bytes.length)
        .isEqualTo(Arrays.stream(values).mapToInt(CodedOutputStream::computeInt64SizeNoTag).sum());
    assertThat(back.flip()).isEqualTo(run.buffer());
  }

  @Test
  void everyPairOfLengthsIsWrittenAsProtobufWritesIt() throws IOException {
    long[] edges =
        LongStream.range(0, 64).flatMap(bit -> LongStream.of((1L << bit) - 1, 1L << bit)).toArray();
    for (long first : edges) {
      for (long last : edges) {
        Tensor run = Tensor.of(new long[] {first, last});
        VarintElements elements = new VarintElements(run);
        byte[] actual = new byte[(int) elements.size(0, 2)];
        byte[] expected = new byte[elements.put(0, 2, actual, 0)];
        CodedOutputStream protobuf = CodedOutputStream.newInstance(expected);
        protobuf.writeUInt64NoTag(first);
        protobuf.writeUInt64NoTag(last);
        protobuf.checkNoSpaceLeft();
        assertThat(actual).isEqualTo(expected);
      }
    }
  }
}
