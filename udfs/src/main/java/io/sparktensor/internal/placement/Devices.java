package io.sparktensor.internal.placement;

import io.sparktensor.internal.device.Device;
import io.sparktensor.internal.device.DeviceErrors;
import io.sparktensor.internal.device.tensorflow.TensorFlowDevice;
import io.sparktensor.tensor.TensorException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.slf4j.LoggerFactory;

/** The devices that an executor has opened. Each is opened by the first task that needs it. */
final class Devices {
  private static final int CPU = -1;

  static final Devices OF_EXECUTOR =
      new Devices(
          index ->
              index == CPU
                  ? TensorFlowDevice.cpu(threads())
                  : TensorFlowDevice.gpu(index, threads()),
          LoggerFactory.getLogger(Devices.class)::warn);

  private final IntFunction<Device> opener;
  private final Consumer<String> log;
  private final Map<Integer, Device> open = new ConcurrentHashMap<>();
  private final Map<TaskGpu, Device> chosen = new ConcurrentHashMap<>();

  Devices(IntFunction<Device> opener, Consumer<String> log) {
    this.opener = opener;
    this.log = log;
  }

  /**
   * A task with one core does TensorFlow's work in its own thread. Tasks with more share a pool as
   * large as the executor, and wait while it works.
   */
  private static int threads() {
    TaskContext task = TaskContext.get();
    return task == null || task.cpus() == 1
        ? 1
        : Math.max(task.cpus(), SparkEnv.get().conf().getInt("spark.executor.cores", 1));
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
      log.accept(
          "spark.tensor.device=auto runs on the JVM, and models on the CPU. "
              + reason.getMessage());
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
