package io.sparktensor.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.CodedOutputStream;
import io.sparktensor.tensor.Tensor;
import java.io.IOException;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class VarintsTest {
  @Test
  void everyPairOfLengthsIsWrittenAsProtobufWritesIt() throws IOException {
    long[] edges =
        LongStream.range(0, 64).flatMap(bit -> LongStream.of((1L << bit) - 1, 1L << bit)).toArray();
    for (long first : edges) {
      for (long last : edges) {
        Tensor run = Tensor.of(new long[] {first, last});
        WireWriter actual = new WireWriter(Varints.sizeOfElements(run));
        Varints.writeElements(run, actual);

        byte[] expected = new byte[actual.position];
        CodedOutputStream protobuf = CodedOutputStream.newInstance(expected);
        protobuf.writeUInt64NoTag(first);
        protobuf.writeUInt64NoTag(last);
        protobuf.checkNoSpaceLeft();
        assertThat(actual.bytes).isEqualTo(expected);
      }
    }
  }
}
