package io.sparktensor.internal.decode;

import io.sparktensor.internal.columns.SparkTypes;
import io.sparktensor.internal.layout.Types;
import io.sparktensor.proto.TensorProtos;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.RaggedTensorValue;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorValue;
import java.util.List;
import org.apache.spark.sql.types.DataType;

/** A dense or ragged tensor, seen as levels of arrays around flat values. */
public final class NestedTensor {
  /** A few bytes can claim any number of empty arrays, and each takes memory in a column. */
  private static final long MAX_EMPTY_ARRAYS = 1 << 24;

  private final Tensor values;
  private final List<Tensor> splits;

  /** For each dimension its size; those from 1 to the ragged rank are given by the splits. */
  private final long[] sizes;

  private NestedTensor(TensorValue tensor) {
    if (tensor instanceof RaggedTensorValue ragged) {
      values = ragged.flatValues();
      splits = ragged.nestedRowSplits();
    } else if (tensor instanceof Tensor dense && dense.dtype().kind() != DType.Kind.OPAQUE) {
      values = dense;
      splits = List.of();
    } else {
      throw DecodeErrors.notDenseOrRagged();
    }
    sizes = tensor.shape().dims();
  }

  /** Decodes a TensorProto. The result may share the bytes. */
  public static NestedTensor decode(byte[] bytes, int start, int length, long maxBytes) {
    return new NestedTensor(TensorProtos.view(bytes, start, length, maxBytes));
  }

  /** The Spark type that holds it. */
  public DataType sparkType() {
    return Types.nest(SparkTypes.holding(values.dtype()), sizes.length);
  }

  boolean hasRows(int rows) {
    return sizes.length > 0 && sizes[0] == rows;
  }

  boolean isFlagsFor(int rows) {
    return hasRows(rows) && sizes.length == 1 && values.dtype() == DType.BOOL;
  }

  boolean flag(int row) {
    return values.getLong(row) != 0;
  }

  /**
   * Appends one of the arrays at a dimension, with all that is in it: the whole tensor is array 0
   * at dimension 0.
   *
   * @param shaped whether a shape was declared, which lets the values be read flat
   */
  void addTo(Target target, int dimension, int index, boolean shaped) {
    int depth = sizes.length - dimension;
    boolean flat = depth != target.depth;
    if (flat && !(target.depth <= 1 && (shaped || depth == 0))) {
      throw DecodeErrors.wrongDepth(target, depth);
    }
    long from = index;
    long to = index + 1L;
    for (int at = dimension; at < sizes.length; at++) {
      if (values.size() == 0 && !isRagged(at) && !fitsEmptyArrays(at)) {
        throw DecodeErrors.tooManyEmptyArrays(target.key, MAX_EMPTY_ARRAYS);
      }
      for (long i = from; !flat && i < to; i++) {
        target.addList(at - dimension, (int) (start(at, i + 1) - start(at, i)));
      }
      from = start(at, from);
      to = start(at, to);
    }
    int count = (int) (to - from);
    if (flat && target.depth == 1) {
      target.addList(0, count);
    } else if (flat && count != 1) {
      throw DecodeErrors.notScalar(target.key, count);
    }
    target.addValues(values, (int) from, (int) to);
  }

  /** Whether all the arrays that lie inside a uniform dimension are few enough. */
  private boolean fitsEmptyArrays(int dimension) {
    double arrays = 1;
    for (int at = 0; at <= dimension - splits.size(); at++) {
      arrays *= (double) values.shape().dim(at);
    }
    return arrays <= MAX_EMPTY_ARRAYS;
  }

  private boolean isRagged(int dimension) {
    return dimension >= 1 && dimension <= splits.size();
  }

  /** Where an array of a dimension starts, among the arrays or values of the next. */
  private long start(int dimension, long index) {
    return isRagged(dimension)
        ? splits.get(dimension - 1).getLong((int) index)
        : index * sizes[dimension];
  }
}
