package io.sparktensor.proto;

import io.sparktensor.internal.tensorproto.TensorReader;
import io.sparktensor.internal.tensorproto.TensorWriter;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorException;
import io.sparktensor.tensor.TensorValue;

/**
 * Dense tensors, ragged tensors and lists as serialized {@code TensorProto} messages. The last two
 * are variant scalars, in TensorFlow's own encodings.
 *
 * <p>Every method throws {@link TensorException} for a value above the size limit, before it
 * allocates room for it. Decoding also does for bytes that {@code tf.io.parse_tensor} refuses, for
 * bad row splits, and for variants nested more than 32 deep.
 */
public final class TensorProtos {
  /** The size limit for decoding where none is given: 256 MiB. */
  public static final long DEFAULT_MAX_BYTES = 256L << 20;

  private TensorProtos() {}

  /** Returns the bytes that {@code tf.io.serialize_tensor} gives. */
  public static byte[] encode(TensorValue value) {
    return encode(value, Layout.CONTENT);
  }

  /** Returns a message with this layout, of less than 2 GiB. */
  public static byte[] encode(TensorValue value, Layout layout) {
    return encode(value, layout, Integer.MAX_VALUE);
  }

  /** Returns a message with this layout. The limit applies to the value and to its encoding. */
  public static byte[] encode(TensorValue value, Layout layout, long maxBytes) {
    return TensorWriter.write(value, layout == Layout.FIELDS, maxBytes);
  }

  /** Returns a copy of whichever kind of value a message holds. */
  public static TensorValue decode(byte[] bytes) {
    return decode(bytes, TensorValue.class);
  }

  /**
   * Returns a copy of the value in a message.
   *
   * @throws TensorException also if the value is of another kind
   */
  public static <T extends TensorValue> T decode(byte[] bytes, Class<T> kind) {
    return decode(bytes, kind, DEFAULT_MAX_BYTES);
  }

  /** Decodes as {@link #decode(byte[], Class)} does, under another size limit. */
  public static <T extends TensorValue> T decode(byte[] bytes, Class<T> kind, long maxBytes) {
    return TensorReader.as(kind, TensorReader.copying(maxBytes).read(bytes, 0, bytes.length));
  }

  /**
   * Decodes part of an array without copying {@code tensor_content}, or a lone string. The caller
   * must not change those bytes while the result is in use.
   */
  public static TensorValue view(byte[] bytes, int offset, int length, long maxBytes) {
    return TensorReader.sharing(maxBytes).read(bytes, offset, length);
  }

  /**
   * Returns a ragged tensor or a list as a variant scalar, which can be an element of a {@code
   * TensorList}. A dense tensor is returned as it is.
   */
  public static Tensor toVariant(TensorValue value) {
    return TensorWriter.toDense(value, Integer.MAX_VALUE);
  }

  /** Returns the ragged tensor or list in a variant scalar, and any other tensor as it is. */
  public static TensorValue fromVariant(Tensor tensor) {
    return TensorReader.copying(DEFAULT_MAX_BYTES).unwrap(tensor);
  }
}
