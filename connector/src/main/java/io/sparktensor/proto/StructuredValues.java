package io.sparktensor.proto;

import io.sparktensor.internal.protobuf.WireReader;
import io.sparktensor.internal.tensorproto.TensorProtoErrors;
import io.sparktensor.internal.tensorproto.TensorReader;
import io.sparktensor.internal.tensorproto.TensorWriter;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorException;
import io.sparktensor.tensor.TensorValue;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Dense tensors as the serialized {@code StructuredValue} messages of a SavedModel. */
public final class StructuredValues {
  /** Which field of the message holds the tensor. */
  public enum Kind {
    /** {@code tensor_value}. */
    TENSOR(55),
    /** {@code numpy_value}. */
    NUMPY(56);

    private final int field;

    Kind(int field) {
      this.field = field;
    }
  }

  private static final Set<Integer> TENSOR_FIELDS = Set.of(Kind.TENSOR.field, Kind.NUMPY.field);
  private static final Map<Integer, Integer> OTHER_FIELDS = otherFields();

  /** The dtypes that {@code tf.make_tensor_proto} never puts in {@code tensor_content}. */
  private static final Set<DType> ALWAYS_TYPED =
      Set.of(
          DType.BOOL,
          DType.UINT16,
          DType.COMPLEX64,
          DType.COMPLEX128,
          DType.STRING,
          DType.RESOURCE,
          DType.VARIANT);

  private StructuredValues() {}

  /** Returns the wire type of each field that holds something else: numbers, specs, lists. */
  private static Map<Integer, Integer> otherFields() {
    Map<Integer, Integer> wireTypes = new HashMap<>();
    wireTypes.put(11, WireReader.FIXED64);
    IntStream.of(12, 14, 32).forEach(field -> wireTypes.put(field, WireReader.VARINT));
    IntStream.of(1, 13, 31, 33, 34, 35, 51, 52, 53, 54)
        .forEach(field -> wireTypes.put(field, WireReader.DELIMITED));
    return Map.copyOf(wireTypes);
  }

  /** Returns a message of less than 2 GiB that holds what {@code tf.make_tensor_proto} gives. */
  public static byte[] encode(Tensor tensor, Kind kind) {
    return encode(tensor, kind, Integer.MAX_VALUE);
  }

  /**
   * Returns a message that holds what {@code tf.make_tensor_proto} gives.
   *
   * @throws TensorException if it would pass the limit
   */
  public static byte[] encode(Tensor tensor, Kind kind, long maxBytes) {
    boolean typed = tensor.size() < 2 || ALWAYS_TYPED.contains(tensor.dtype());
    return TensorWriter.writeField(kind.field, tensor, typed, maxBytes);
  }

  /**
   * Decodes as {@link #decode(byte[], long)} does, under {@link TensorProtos#DEFAULT_MAX_BYTES}.
   */
  public static Tensor decode(byte[] bytes) {
    return decode(bytes, TensorProtos.DEFAULT_MAX_BYTES);
  }

  /**
   * Returns a copy of the tensor in either field.
   *
   * @throws TensorException if the message is malformed, holds no dense tensor, or passes the limit
   */
  public static Tensor decode(byte[] bytes, long maxBytes) {
    TensorValue value =
        TensorReader.sharing(maxBytes).readOneOf(bytes, TENSOR_FIELDS, OTHER_FIELDS);
    if (value instanceof Tensor tensor) {
      return tensor;
    }
    throw value == null
        ? TensorProtoErrors.noTensorInStructuredValue()
        : TensorProtoErrors.wrongKind(Tensor.class, value);
  }
}
