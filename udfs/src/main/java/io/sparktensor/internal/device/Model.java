package io.sparktensor.internal.device;

import io.sparktensor.tensor.Tensor;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A SavedModel that a device has loaded. It is safe for concurrent calls, and is closed only when
 * there is none. A failure is a TensorException with TensorFlow's message.
 */
public interface Model extends AutoCloseable {
  /** The file that holds a SavedModel's graphs and signatures. */
  String GRAPH_FILE = "saved_model.pb";

  /** A device that can also run models. */
  interface Host extends Device {
    /** Loads the graph with these tags from a private copy, which it may change. */
    Model load(Path folder, Set<String> tags);
  }

  /**
   * How a call went.
   *
   * @param location the GPU if the runtime ran any of the signature's ops there
   * @param nanos the time inside TensorFlow
   */
  record Report(Device.Location location, long nanos) {}

  /**
   * Calls a signature once.
   *
   * @param outputs is given all outputs, and must copy what it keeps
   */
  Report run(Signature signature, List<Tensor> inputs, Consumer<List<Tensor>> outputs);

  @Override
  void close();
}
