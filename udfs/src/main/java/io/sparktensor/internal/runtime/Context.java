package io.sparktensor.internal.runtime;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.tensorflow.internal.c_api.TFE_Context;

/**
 * An eager context, which is safe for concurrent calls. The first takes seconds to open, so each is
 * kept for the life of the JVM.
 *
 * @param devices the full names of the devices that it sees
 */
record Context(TFE_Context handle, List<String> devices) {
  /** The ConfigProto {@code device_count { key: "GPU" value: 0 }}, which touches no card. */
  static final String WITHOUT_GPUS = "0a070a034750551000";

  /**
   * The ConfigProto {@code gpu_options { allow_growth: true }}. It hides no GPU, because the
   * runtime numbers them once for the whole process.
   */
  static final String WITH_GROWING_GPUS = "32022001";

  private static final Map<String, Context> OPEN = new ConcurrentHashMap<>();

  /** Returns the context with this ConfigProto, given in hex. */
  static Context with(String config) {
    return OPEN.computeIfAbsent(config, Context::open);
  }

  private static Context open(String config) {
    try (NativeScope scope = new NativeScope()) {
      TFE_Context handle = scope.newContext(HexFormat.of().parseHex(config));
      return new Context(handle, scope.deviceNames(handle));
    }
  }

  /** The full names of the devices of a type, in the order of their indices. */
  List<String> devices(String type) {
    return devices.stream().filter(name -> isOfType(name, type)).toList();
  }

  static boolean isOfType(String device, String type) {
    return device.contains("/device:" + type + ":");
  }
}
