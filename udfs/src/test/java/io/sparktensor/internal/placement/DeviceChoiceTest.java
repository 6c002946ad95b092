package io.sparktensor.internal.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.TestSpark;
import io.sparktensor.internal.device.Device;
import io.sparktensor.internal.device.DeviceErrors;
import io.sparktensor.internal.spark.SparkCompat;
import io.sparktensor.tensor.TensorException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.spark.TaskContextImpl;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.resource.ResourceInformation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Which device a task gets, on an imagined executor with two GPUs. */
class DeviceChoiceTest {
  private final List<Integer> opened = new ArrayList<>();
  private final List<String> logged = new ArrayList<>();
  private final Devices devices = new Devices(this::open, logged::add);

  private Device open(int index) {
    opened.add(index);
    if (index >= 2) {
      throw DeviceErrors.gpuNotSeen(index, 2);
    }
    return (requests, results) -> Device.Location.GPU;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0      |                | 0
          3      |                | 3
          3      | 3              | 0
          1      | 2, 1           | 1
          GPU-b7 | GPU-a1,GPU-b7  | 1
          """)
  void sparksAddressBecomesAnIndexInThisProcess(String address, String visible, int index) {
    assertThat(new TaskGpu(List.of(address), true, visible).index()).isEqualTo(index);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0      | 1,2 | not in CUDA_VISIBLE_DEVICES='1,2'
          0      | ''  | not in CUDA_VISIBLE_DEVICES=''
          GPU-b7 |     | not an index
          -1     |     | not an index
          """)
  void anAddressThatCannotBeFoundIsRefused(String address, String visible, String message) {
    assertThatThrownBy(new TaskGpu(List.of(address), true, visible)::index)
        .isInstanceOf(TensorException.class)
        .hasMessageContaining(message);
  }

  @Test
  void theAddressesComeFromTheTask() {
    TestSpark.newSession();
    assertThat(TaskGpu.of(taskWith("gpu", "2", "5")).addresses()).containsExactly("2", "5");
    assertThat(TaskGpu.of(taskWith("fpga", "2")).index()).isZero();
  }

  @Test
  void aTaskThatSparkGaveNoGpuDoesNotTakeAnothers() {
    TaskGpu none = new TaskGpu(List.of(), true, null);
    assertThatThrownBy(() -> devices.gpu(none)).hasMessageContaining("task.resource.gpu.amount");
    assertThat(devices.gpuOrJvm(none)).isSameAs(Device.JVM);
    assertThat(opened).isEmpty();
  }

  @Test
  void eachDeviceIsOpenedOnce() {
    assertThat(devices.gpuOrJvm(gpu("1"))).isSameAs(devices.gpu(gpu("1"))).isNotSameAs(Device.JVM);
    devices.gpu(gpu("0"));
    assertThat(opened).containsExactly(1, 0);
    assertThat(logged).isEmpty();
  }

  @Test
  void autoFallsBackAndSaysWhyOnce() {
    assertThat(List.of(devices.gpuOrJvm(gpu("2")), devices.gpuOrJvm(gpu("2"))))
        .containsOnly(Device.JVM);
    assertThat(logged).singleElement().asString().contains("auto runs on the JVM", "sees only 2");
  }

  @ParameterizedTest
  @EnumSource
  void outsideATaskItIsAlwaysTheJvm(DeviceSetting setting) {
    assertThat(setting.device()).isSameAs(Device.JVM);
  }

  private static TaskGpu gpu(String address) {
    return new TaskGpu(List.of(address), true, null);
  }

  private static TaskContextImpl taskWith(String resource, String... addresses) {
    var resources = SparkCompat.map(Map.of(resource, new ResourceInformation(resource, addresses)));
    return new TaskContextImpl(
        0, 0, 0, 0, 0, 1, null, new Properties(), null, TaskMetrics.empty(), 1, resources);
  }
}
