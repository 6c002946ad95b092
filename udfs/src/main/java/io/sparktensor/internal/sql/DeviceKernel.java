package io.sparktensor.internal.sql;

import io.sparktensor.internal.device.Request;
import io.sparktensor.internal.device.Requests;
import io.sparktensor.internal.placement.DeviceSetting;
import io.sparktensor.tensor.Tensor;
import java.io.Serializable;

/** A kernel in two steps, so that any device can do the second: check a request, then run it. */
public final class DeviceKernel implements Kernel {
  private static final long serialVersionUID = 1L;

  /** Turns one row's arguments into a request that stays valid when later rows are read. */
  interface Checker extends Serializable {
    Request check(Object[] arguments);
  }

  private final Codec codec;
  private final Checker checker;
  private final DeviceSetting setting = DeviceSetting.current();

  DeviceKernel(Codec codec, Checker checker) {
    this.codec = codec;
    this.checker = checker;
  }

  /** Returns where the call runs, as it was set when the query was analyzed. */
  public DeviceSetting setting() {
    return setting;
  }

  /** Returns the checked request for one row's arguments, or throws a TensorException. */
  public Request request(Object[] arguments) {
    return checker.check(arguments);
  }

  /** Returns a device's result as the function's. */
  public byte[] encode(Tensor result) {
    return codec.encode(result);
  }

  @Override
  public Object call(Object[] arguments) {
    Requests request = Requests.of(request(arguments));
    byte[][] encoded = new byte[1][];
    setting.device().run(request, result -> encoded[0] = encode(result));
    return encoded[0];
  }
}
