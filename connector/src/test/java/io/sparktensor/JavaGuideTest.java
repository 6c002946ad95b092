package io.sparktensor;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.arrow.ArrowTensors;
import io.sparktensor.arrow.Shared;
import io.sparktensor.proto.Layout;
import io.sparktensor.proto.StructuredValues;
import io.sparktensor.proto.TensorProtos;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.RaggedTensorValue;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorArray;
import io.sparktensor.tensor.TensorList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.junit.jupiter.api.Test;

/** The snippets of docs/java-and-arrow.md. */
class JavaGuideTest {
  @Test
  void denseTensors() {
    Tensor matrix = Tensor.of(new float[][] {{1, 2}, {3, 4}});
    Tensor pixels = Tensor.of(new int[] {0, 128, 255}, DType.UINT8);
    Tensor flat = matrix.reshape(-1); // a view
    Tensor ones = Tensor.fill(Shape.of(2, 3), 1L);
    Tensor padded = Tensor.constantV1(new int[] {1, 2}, null, Shape.of(4), false);

    assertThat(flat.getDouble(2)).isEqualTo(3);
    assertThat(pixels).hasToString("dense uint8 [3]: [0, 128, 255]");
    assertThat(ones.shape().toTensor()).isEqualTo(Tensor.of(new int[] {2, 3}));
    assertThat(padded.toList()).containsExactly(1, 2, 2, 2);
  }

  @Test
  void bytes() {
    byte[] bytes = TensorProtos.encode(Tensor.of(new long[] {1, 2, 3}));
    Tensor tensor = TensorProtos.decode(bytes, Tensor.class);
    byte[] typed = TensorProtos.encode(tensor, Layout.FIELDS); // in int64_val
    byte[] saved = StructuredValues.encode(tensor, StructuredValues.Kind.TENSOR);

    assertThat(TensorProtos.decode(typed)).isEqualTo(tensor);
    assertThat(StructuredValues.decode(saved)).isEqualTo(tensor);
  }

  @Test
  void raggedTensorsAndLists() {
    Tensor words = Tensor.of(List.of("a", "b", "c"));
    RaggedTensorValue rows = RaggedTensorValue.of(words, Tensor.of(new long[] {0, 2, 2, 3}));
    assertThat(rows.toList()).isEqualTo(List.of(List.of("a", "b"), List.of(), List.of("c")));
    assertThat(rows.toTensor().shape()).isEqualTo(Shape.of(3, 2));

    TensorList list = TensorList.of(List.of(Tensor.of(1))).append(Tensor.of(2));
    assertThat(list.pop().element()).isEqualTo(Tensor.of(2));
    assertThat(list.stack().toList()).containsExactly(1, 2);

    TensorArray array = TensorArray.empty(DType.INT32).write(1, Tensor.of(7));
    assertThat(array.stack().toList()).containsExactly(0, 7);
  }

  @Test
  void arrow() {
    try (BufferAllocator allocator = new RootAllocator();
        FieldVector vector = ArrowTensors.toVector(Tensor.of(new int[4][3]), "ids", allocator);
        Shared<Tensor> shared = ArrowTensors.shareDense(vector)) {
      Tensor tensor = shared.get(); // the vector's own memory
      assertThat(tensor.shape()).isEqualTo(Shape.of(4, 3));
    }
  }

  @Test
  void thePageShowsTheseTests() throws IOException {
    String source = Files.readString(Path.of("src/test/java/io/sparktensor/JavaGuideTest.java"));
    String page = Files.readString(Path.of("../docs/java-and-arrow.md"));
    List<String> snippets =
        Pattern.compile("(?s)```java(.*?)```")
            .matcher(page)
            .results()
            .map(match -> match.group(1))
            .toList();
    assertThat(snippets)
        .isNotEmpty()
        .allSatisfy(snippet -> assertThat(source).containsIgnoringWhitespaces(snippet));
  }
}
