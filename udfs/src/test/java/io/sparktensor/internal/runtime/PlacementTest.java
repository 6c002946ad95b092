package io.sparktensor.internal.runtime;

import static io.sparktensor.internal.runtime.TensorFlowDeviceTest.fills;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.TensorException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.tensorflow.proto.ConfigProto;
import org.tensorflow.proto.GPUOptions;

/** The rules of placement, with a second CPU device playing the GPU. */
class PlacementTest {
  private static final Context TWO_CPUS =
      Context.with(hex(ConfigProto.newBuilder().putDeviceCount("CPU", 2).putDeviceCount("GPU", 0)));
  private static final List<String> CPUS = TWO_CPUS.devices("CPU");

  @Test
  void theSettingsAreWhatTheySay() {
    assertThat(Context.WITHOUT_GPUS)
        .isEqualTo(hex(ConfigProto.newBuilder().putDeviceCount("GPU", 0)));
    assertThat(Context.WITH_GROWING_GPUS)
        .isEqualTo(
            hex(
                ConfigProto.newBuilder()
                    .setGpuOptions(GPUOptions.newBuilder().setAllowGrowth(true))));
  }

  @Test
  void theRuntimeSaysWhichKernelsItHas() {
    KernelRegistry cpu = new KernelRegistry("CPU");
    assertThat(cpu.has(Op.FILL, DType.QINT8)).isTrue();
    assertThat(cpu.has(Op.BROADCAST_TO, DType.QINT8)).isFalse();
    assertThat(cpu.has(Op.RESHAPE, DType.STRING)).isTrue();
    assertThat(new KernelRegistry("GPU").has(Op.FILL, DType.STRING)).isFalse();
  }

  @Test
  void anOpRunsOnTheTargetIfThatHasItsKernel() {
    TensorFlowDevice device = device(CPUS.get(1), "CPU");
    assertThat(device.runAndLocate(fills(1f, 2f), result -> {})).isEqualTo(CPUS.get(1));
  }

  @Test
  void otherwiseOnTheHost() {
    TensorFlowDevice device = device(CPUS.get(1), "NO_KERNELS");
    assertThat(device.runAndLocate(fills(1f, 2f), result -> {})).isEqualTo(CPUS.get(0));
  }

  @Test
  void booleansAreFilledOnTheHostAndCopiedToTheTarget() {
    TensorFlowDevice device = device(CPUS.get(1), "NO_KERNELS");
    assertThat(device.runAndLocate(fills(true), result -> {})).isEqualTo(CPUS.get(1));
  }

  @Test
  void theRuntimeDoesNotMoveAnOpWhoseDeviceIsMissing() {
    TensorFlowDevice device = device(CPUS.get(0).replace("CPU", "GPU"), "CPU");
    assertThatThrownBy(() -> device.run(fills(1f), result -> {}))
        .isInstanceOf(TensorException.class)
        .hasMessageContainingAll("GPU:0", "spark.tensor.device=jvm");
  }

  private static TensorFlowDevice device(String target, String kernelsOf) {
    return new TensorFlowDevice(TWO_CPUS, target, new KernelRegistry(kernelsOf));
  }

  private static String hex(ConfigProto.Builder config) {
    return HexFormat.of().formatHex(config.build().toByteArray());
  }
}
