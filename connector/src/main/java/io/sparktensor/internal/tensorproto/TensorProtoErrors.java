package io.sparktensor.internal.tensorproto;

import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorException;
import io.sparktensor.tensor.TensorList;
import io.sparktensor.tensor.TensorValue;
import java.util.Locale;

/** What the codecs say when they refuse something. */
public final class TensorProtoErrors {
  private static final int MAX_QUOTED_LENGTH = 80;

  private TensorProtoErrors() {}

  static TensorException malformed(String reason) {
    return new TensorException(
        "The bytes are not a valid TensorProto: %s. Check that they come whole from to_tensor or tf.io.serialize_tensor."
            .formatted(reason));
  }

  public static TensorException tooLarge(double bytes, long maxBytes) {
    return new TensorException(
        String.format(
            Locale.ROOT,
            "The tensor needs at least %.0f bytes, but the limit is %d. Make it smaller, or raise the limit (in Spark, spark.tensor.maxTensorBytes) up to 2 GiB - 1.",
            bytes,
            maxBytes));
  }

  static TensorException rankTooHigh() {
    return new TensorException(
        "A tensor has at most " + Shape.MAX_RANK + " dimensions, but this has more.");
  }

  static TensorException nestedTooDeep() {
    return new TensorException(
        "Lists and other variants nest at most " + TensorReader.MAX_DEPTH + " deep.");
  }

  static TensorException unknownVariant(String typeName) {
    String quoted = typeName.substring(0, Math.min(typeName.length(), MAX_QUOTED_LENGTH));
    return new TensorException(
        "The tensor holds a variant of type '%s' that TensorFlow cannot decode. Ragged tensors and tensor lists are supported."
            .formatted(quoted));
  }

  /** A StructuredValue holds something other than a tensor. */
  public static TensorException noTensorInStructuredValue() {
    return new TensorException(
        "The StructuredValue holds no tensor: neither tensor_value nor numpy_value is set.");
  }

  /** A value is of one kind, dense, ragged or list, where another is needed. */
  public static TensorException wrongKind(Class<? extends TensorValue> wanted, TensorValue found) {
    return new TensorException(
        "Expected " + describe(wanted) + ", but found " + describe(found.getClass()) + ".");
  }

  private static String describe(Class<?> kind) {
    if (kind == Tensor.class) {
      return "a dense tensor";
    }
    return kind == TensorList.class ? "a tensor list" : "a ragged tensor";
  }
}
