package io.sparktensor.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.internal.kernel.Device;
import io.sparktensor.internal.kernel.Device.Location;
import io.sparktensor.internal.kernel.Request;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** TensorFlow's kernels beside the JVM's, without Spark. */
@ParameterizedClass(name = "{0}")
@ValueSource(strings = {"cpu", "gpu"})
@Tag("device")
class TensorFlowDeviceTest {
  private static final List<Shape> SHAPES =
      List.of(
          Shape.scalar(),
          Shape.of(1),
          Shape.of(2, 3),
          Shape.of(2, 1, 2, 1, 2, 1, 2),
          Shape.of(3, 0),
          Shape.of(1L << 62, 0),
          Shape.of(LongStream.generate(() -> 1).limit(Shape.MAX_RANK).toArray()));

  @Parameter String name;
  private Device device;

  @BeforeEach
  void open() {
    TestDevices.assumePresent(name);
    device = name.equals("gpu") ? TensorFlowDevice.gpu(0) : TensorFlowDevice.cpu();
  }

  @Test
  void everyDtypeShapeAndGroupSizeGivesTheBitsThatTheJvmGives() {
    Random random = new Random(1);
    for (DType dtype : DType.values()) {
      for (Shape shape : dtype == DType.RESOURCE ? List.of(Shape.scalar()) : SHAPES) {
        Shape flat = dtype == DType.RESOURCE ? shape : Shape.of(shape.numElements());
        for (int rows : List.of(1, 3)) {
          assertSameAsJvm(
              Stream.<Request>generate(
                      () -> new Request.Fill(randomBits(dtype, Shape.scalar(), random), shape))
                  .limit(rows)
                  .toList());
          assertSameAsJvm(
              Stream.<Request>generate(
                      () -> new Request.Reshape(randomBits(dtype, flat, random), shape))
                  .limit(rows)
                  .toList());
        }
      }
    }
  }

  @Test
  void reportsWhereTheResultWas() {
    Location own = name.equals("gpu") ? Location.GPU : Location.CPU;
    assertThat(device.run(fills(1.5f), result -> {})).isEqualTo(own);
    assertThat(device.run(fills(1.5f, 2.5f), result -> {})).isEqualTo(own);
    assertThat(device.run(fills(true, false), result -> {})).isEqualTo(own);
    assertThat(device.run(fills("a", "b"), result -> {})).isEqualTo(Location.CPU);
    assertThat(device.run(fills(1), result -> {})).isEqualTo(Location.CPU);
  }

  @Test
  void aResultThatIsKeptCannotReadFreedMemory() {
    List<Tensor> kept = new ArrayList<>();
    device.run(fills(1.5f), kept::add);
    assertThatThrownBy(() -> kept.get(0).getDouble(0)).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void concurrentTasksShareOneContext() throws Exception {
    List<Callable<Object>> tasks =
        IntStream.range(0, 400)
            .mapToObj(i -> Executors.callable(() -> assertSameAsJvm(fills(i + 0.5f, -1f * i))))
            .toList();
    ExecutorService threads = Executors.newFixedThreadPool(8);
    try {
      for (Future<Object> task : threads.invokeAll(tasks)) {
        task.get();
      }
    } finally {
      threads.shutdown();
    }
  }

  static List<Request> fills(Object... values) {
    return Stream.of(values)
        .<Request>map(value -> new Request.Fill(Tensor.of(value), Shape.of(4, 5)))
        .toList();
  }

  private void assertSameAsJvm(List<Request> requests) {
    assertThat(results(device, requests))
        .as("%s", requests.get(0).group())
        .hasSameSizeAs(requests)
        .isEqualTo(results(Device.JVM, requests));
  }

  private static List<Tensor> results(Device device, List<Request> requests) {
    List<Tensor> results = new ArrayList<>();
    device.run(requests, result -> results.add(result.copy()));
    return results;
  }

  /** Among floats this gives NaNs with payloads; among strings, empty, inline and long ones. */
  private static Tensor randomBits(DType dtype, Shape shape, Random random) {
    int[] offsets = new int[(int) shape.numElements() + 1];
    for (int i = 1; i < offsets.length; i++) {
      offsets[i] =
          offsets[i - 1] + (dtype.isFixedWidth() ? dtype.byteWidth() : 15 * random.nextInt(3));
    }
    byte[] bytes = new byte[offsets[offsets.length - 1]];
    for (int i = 0; i < bytes.length; i++) {
      boolean ones = dtype != DType.BOOL && random.nextBoolean();
      bytes[i] = (byte) (ones ? -1 : random.nextInt(dtype == DType.BOOL ? 2 : 256));
    }
    return dtype.isFixedWidth()
        ? Tensor.wrap(dtype, shape, ByteBuffer.wrap(bytes))
        : Tensor.wrapStrings(dtype, shape, ByteBuffer.wrap(bytes), offsets);
  }
}
