package io.sparktensor.internal.placement;

import io.sparktensor.internal.device.Device;
import io.sparktensor.internal.device.DeviceErrors;
import io.sparktensor.internal.device.Model;
import io.sparktensor.internal.spark.TensorSettings;
import io.sparktensor.tensor.TensorException;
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

  /** Returns where the calling task runs models: the same device, but the CPU for the JVM. */
  public Model.Host modelHost() {
    try {
      return device() instanceof Model.Host host ? host : (Model.Host) Devices.OF_EXECUTOR.cpu();
    } catch (TensorException e) {
      throw e.getCause() instanceof LinkageError missing
          ? DeviceErrors.noRuntimeForModel(missing)
          : e;
    }
  }
}
