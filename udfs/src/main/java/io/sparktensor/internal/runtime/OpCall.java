package io.sparktensor.internal.runtime;

import io.sparktensor.internal.kernel.Request;
import java.util.List;

/**
 * The one op that does the work of a group of requests.
 *
 * @param inputSizes the shape in which the op takes all the requests' inputs
 * @param resultSizes the shape that it is asked for
 */
@SuppressWarnings("ArrayRecordComponent") // handed straight to the C API, and never compared
record OpCall(Op op, long[] inputSizes, long[] resultSizes) {
  /** Reshape takes one dimension less than a tensor can have. */
  private static final int MAX_RESHAPE_RANK = 253;

  static OpCall of(List<Request> requests) {
    Request first = requests.get(0);
    long rows = requests.size();
    long elements = first.shape().numElements();
    if (first instanceof Request.Reshape) {
      return new OpCall(Op.RESHAPE, new long[] {rows * elements}, stacked(first, rows));
    }
    // Fill takes one scalar, so each row's value is broadcast along a row of its own.
    return rows == 1
        ? new OpCall(Op.FILL, new long[0], first.shape().dims())
        : new OpCall(Op.BROADCAST_TO, new long[] {rows, 1}, new long[] {rows, elements});
  }

  /**
   * The results lie end to end along their first dimension, since one more dimension could pass the
   * highest rank. Empty results need no more room, and their other sizes may be near overflowing.
   */
  private static long[] stacked(Request request, long rows) {
    long[] sizes = request.shape().dims();
    if (sizes.length == 0 || sizes.length > MAX_RESHAPE_RANK) {
      return new long[] {rows * request.shape().numElements()};
    }
    if (request.shape().numElements() > 0) {
      sizes[0] *= rows;
    }
    return sizes;
  }
}
