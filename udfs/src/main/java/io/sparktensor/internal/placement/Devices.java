package io.sparktensor.internal.placement;

import io.sparktensor.internal.device.Device;
import io.sparktensor.internal.device.DeviceErrors;
import io.sparktensor.internal.device.tensorflow.TensorFlowDevice;
import io.sparktensor.tensor.TensorException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.slf4j.LoggerFactory;

/** The devices that an executor has opened. Each is opened by the first task that needs it. */
final class Devices {
  private static final int CPU = -1;

  static final Devices OF_EXECUTOR =
      new Devices(
          index -> index == CPU ? TensorFlowDevice.cpu() : TensorFlowDevice.gpu(index),
          LoggerFactory.getLogger(Devices.class)::warn);

  private final IntFunction<Device> opener;
  private final Consumer<String> log;
  private final Map<Integer, Device> open = new ConcurrentHashMap<>();
  private final Map<TaskGpu, Device> chosen = new ConcurrentHashMap<>();

  Devices(IntFunction<Device> opener, Consumer<String> log) {
    this.opener = opener;
    this.log = log;
  }

  Device cpu() {
    return open(CPU);
  }

  Device gpu(TaskGpu gpu) {
    return open(gpu.index());
  }

  /** Remembers the choice, so that the runtime is tried, and the reason logged, only once. */
  Device gpuOrJvm(TaskGpu gpu) {
    return chosen.computeIfAbsent(gpu, this::choose);
  }

  private Device choose(TaskGpu gpu) {
    try {
      return gpu(gpu);
    } catch (TensorException reason) {
      log.accept("spark.tensor.device=auto runs on the JVM. " + reason.getMessage());
      return Device.JVM;
    }
  }

  private Device open(int index) {
    try {
      return open.computeIfAbsent(index, opener::apply);
    } catch (LinkageError missing) {
      throw DeviceErrors.noRuntime(index != CPU, missing);
    }
  }
}
