package io.sparktensor.internal.operator;

import io.sparktensor.internal.kernel.Device;
import io.sparktensor.internal.kernel.Request;
import io.sparktensor.internal.spark.SparkCompat;
import io.sparktensor.internal.sql.DeviceKernel;
import io.sparktensor.internal.sql.TensorCall;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** One call's requests for a batch of rows, in groups that a device can run at once. */
final class CallBatch {
  private record Pending(List<Request> requests, List<Integer> rows) {}

  private final DeviceKernel kernel;

  /** The call, cut short: it evaluates to the request, and runs nothing. */
  private final TensorCall checker;

  private final Map<Request.Group, Pending> groups = new LinkedHashMap<>();
  private final byte[] @Nullable [] results;

  CallBatch(TensorCall call, int maxRows) {
    this.kernel = (DeviceKernel) call.function().kernel();
    this.checker =
        new TensorCall(
            call.function().withKernel(kernel::request),
            SparkCompat.seq(SparkCompat.list(call.children())));
    this.results = new byte[maxRows][];
  }

  /** Takes a row's request, if it has one, and returns the size that its result will have. */
  long add(int index, InternalRow row) {
    if (!(checker.eval(row) instanceof Request request)) {
      return 0;
    }
    Pending group =
        groups.computeIfAbsent(
            request.group(), key -> new Pending(new ArrayList<>(), new ArrayList<>()));
    group.requests().add(request);
    group.rows().add(index);
    return request.resultBytes();
  }

  void run(DeviceMetrics metrics) {
    Arrays.fill(results, null);
    Device device = kernel.setting().device();
    for (Pending group : groups.values()) {
      Iterator<Integer> rows = group.rows().iterator();
      Device.Location location =
          device.run(group.requests(), result -> results[rows.next()] = encode(result));
      metrics.addCall(location, group.requests().size());
    }
    groups.clear();
  }

  /** Returns a row's result from the last run, or null if it is NULL or failed. */
  byte @Nullable [] result(int index) {
    return results[index];
  }

  private byte @Nullable [] encode(Tensor result) {
    try {
      return kernel.encode(result);
    } catch (TensorException raisedAgainIfTheRowIsUsed) {
      return null;
    }
  }
}
