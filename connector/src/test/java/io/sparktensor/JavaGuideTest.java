package io.sparktensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.arrow.ArrowTensors;
import io.sparktensor.arrow.Shared;
import io.sparktensor.arrow.TfRecordReader;
import io.sparktensor.arrow.TfRecordWriter;
import io.sparktensor.proto.Layout;
import io.sparktensor.proto.StructuredValues;
import io.sparktensor.proto.TensorProtos;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.RaggedTensorValue;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorArray;
import io.sparktensor.tensor.TensorList;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.commons.support.ReflectionSupport;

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

  @Test
  void files(@TempDir Path folder) throws IOException {
    Path input = folder.resolve("in.tfrecord");
    Path output = folder.resolve("out.tfrecord.gz");
    try (BufferAllocator allocator = new RootAllocator();
        VectorSchemaRoot root =
            VectorSchemaRoot.of(
                ArrowTensors.toVector(Tensor.of(new long[] {7, 8}), "id", allocator));
        TfRecordWriter writer = new TfRecordWriter(root, Files.newOutputStream(input))) {
      writer.writeBatch();
    }

    try (BufferAllocator allocator = new RootAllocator();
        ArrowReader reader = new TfRecordReader(input, allocator);
        TfRecordWriter writer =
            new TfRecordWriter(
                reader.getVectorSchemaRoot(),
                Files.newOutputStream(output),
                Map.of("compression", "gzip"))) {
      while (reader.loadNextBatch()) {
        writer.writeBatch();
      }
    }

    try (BufferAllocator allocator = new RootAllocator();
        ArrowReader reader = new TfRecordReader(output, allocator)) {
      assertThat(reader.loadNextBatch()).isTrue();
      assertThat(reader.getVectorSchemaRoot().contentToTSVString()).isEqualTo("id\n7\n8\n");
    }
  }

  /** The same again, with nothing on the class path but our classes, Arrow and what those need. */
  @Test
  void filesNeedNoSpark(@TempDir Path folder) throws Exception {
    Pattern needed =
        Pattern.compile(
            "(test-)?classes|(arrow|netty|jackson|flatbuffers|slf4j-api|protobuf-java|commons-codec|assertj|byte-buddy).*");
    List<URL> classPath = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (needed.matcher(new File(entry).getName()).matches()) {
        classPath.add(new File(entry).toURI().toURL());
      }
    }
    try (URLClassLoader alone =
        new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      assertThatThrownBy(() -> alone.loadClass("org.apache.spark.SparkConf"))
          .isInstanceOf(ClassNotFoundException.class);
      Class<?> guide = alone.loadClass(getClass().getName());
      ReflectionSupport.invokeMethod(
          guide.getDeclaredMethod("files", Path.class),
          ReflectionSupport.newInstance(guide),
          folder);
    }
  }
}
