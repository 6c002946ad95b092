package io.sparktensor.internal.placement;

import io.sparktensor.internal.device.Device;
import io.sparktensor.internal.spark.TensorSettings;
import java.util.Locale;
import org.apache.spark.TaskContext;

/** The values of {@code spark.tensor.device}. */
public enum DeviceSetting {
  JVM,
  CPU,
  GPU,
  AUTO;

  /** Returns the active session's setting, or throws a TensorException. */
  public static DeviceSetting current() {
    return valueOf(TensorSettings.device().toUpperCase(Locale.ROOT));
  }

  /**
   * Returns the device for the calling task, or throws a TensorException that says what is missing.
   * Outside a task, as when Spark folds constants, it is always the JVM.
   */
  public Device device() {
    TaskContext task = this == JVM ? null : TaskContext.get();
    if (task == null) {
      return Device.JVM;
    }
    return switch (this) {
      case JVM -> Device.JVM;
      case CPU -> Devices.OF_EXECUTOR.cpu();
      case GPU -> Devices.OF_EXECUTOR.gpu(TaskGpu.of(task));
      case AUTO -> Devices.OF_EXECUTOR.gpuOrJvm(TaskGpu.of(task));
    };
  }
}
