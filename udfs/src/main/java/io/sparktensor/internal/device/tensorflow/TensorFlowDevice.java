package io.sparktensor.internal.device.tensorflow;

import io.sparktensor.internal.device.Device;
import io.sparktensor.internal.device.DeviceErrors;
import io.sparktensor.internal.device.Request;
import io.sparktensor.internal.device.Requests;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorException;
import java.util.List;
import java.util.function.Consumer;
import org.tensorflow.internal.c_api.TFE_TensorHandle;
import org.tensorflow.internal.c_api.TF_Tensor;

/**
 * Runs TensorFlow's own ops, on the CPU or on one GPU. Without the runtime's jars, its factories
 * throw a {@link LinkageError}.
 */
public final class TensorFlowDevice implements Device {
  private static final String CPU = "CPU";
  private static final String GPU = "GPU";

  /** The GPUs that this process has opened. */
  private static Visibility shown = Visibility.NO_GPU;

  private final Context context;
  private final String host;
  private final String target;
  private final SupportedOps hostOps = new SupportedOps(CPU);
  private final SupportedOps targetOps;

  TensorFlowDevice(Context context, String target, SupportedOps targetOps) {
    this.context = context;
    this.host = context.devices(CPU).get(0);
    this.target = target;
    this.targetOps = targetOps;
  }

  /** Returns the CPU. */
  public static Device cpu() {
    Context context = Context.open(Visibility.NO_GPU.config());
    return new TensorFlowDevice(context, context.devices(CPU).get(0), new SupportedOps(CPU));
  }

  /** Returns a GPU by its index in this process, or throws a TensorException if it is not seen. */
  public static synchronized Device gpu(int index) {
    Visibility wanted = shown.with(index);
    Context context;
    try {
      context = Context.open(wanted.config());
    } catch (TensorException refused) {
      throw DeviceErrors.gpuNotOpened(index, refused);
    }
    List<String> gpus = context.devices(GPU);
    if (gpus.size() < wanted.gpus().size()) {
      throw DeviceErrors.gpuNotSeen(index, gpus.size());
    }
    shown = wanted;
    String target = gpus.get(wanted.gpus().indexOf(index));
    return new TensorFlowDevice(context, target, new SupportedOps(GPU));
  }

  @Override
  public Location run(Requests requests, Consumer<Tensor> results) {
    return Context.isOfType(runAndLocate(requests, results), GPU) ? Location.GPU : Location.CPU;
  }

  /** Does as {@link #run}, and returns the name of the device whose memory held the results. */
  String runAndLocate(Requests requests, Consumer<Tensor> results) {
    Request.Group group = requests.group();
    OpCall call = OpCall.of(requests);
    DType dtype = runnableAs(call.op(), group.dtype());
    // As in tf.constant, booleans are filled on the host and then copied.
    boolean fillsOnHost = dtype == DType.BOOL && call.op() != Op.RESHAPE;
    String device = !fillsOnHost && targetOps.has(call.op(), dtype) ? target : host;

    try (NativeScope scope = new NativeScope()) {
      TF_Tensor input = NativeTensors.copyIn(scope, requests.inputs(), dtype, call.inputSizes());
      TFE_TensorHandle result =
          scope.execute(
              context.handle(), device, call.op(), dtype.number(), input, call.resultSizes());
      if (fillsOnHost) {
        result = scope.copyToDevice(context.handle(), target, result);
      }
      NativeTensors.split(
          scope, scope.resolve(result), requests.count(), group.dtype(), group.shape(), results);
      return scope.backingDevice(result);
    }
  }

  /**
   * These ops only move elements. So resources and variants, which we hold serialized, travel as
   * strings, and a dtype that even the host has no kernel for, as an integer of its width.
   */
  private DType runnableAs(Op op, DType dtype) {
    if (!dtype.isFixedWidth()) {
      return DType.STRING;
    } else if (hostOps.has(op, dtype)) {
      return dtype;
    }
    return switch (dtype.byteWidth()) {
      case Byte.BYTES -> DType.INT8;
      case Short.BYTES -> DType.INT16;
      case Integer.BYTES -> DType.INT32;
      default -> throw new IllegalStateException("TensorFlow has no " + op + " for " + dtype);
    };
  }
}
