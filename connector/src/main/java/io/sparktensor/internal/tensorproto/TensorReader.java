package io.sparktensor.internal.tensorproto;

import io.sparktensor.internal.protobuf.Slice;
import io.sparktensor.internal.protobuf.WireReader;
import io.sparktensor.internal.protobuf.WireWriter;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorValue;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@code tf.io.parse_tensor} reads. Everything that one reader reads counts towards one
 * size limit.
 */
public final class TensorReader {
  /** How deep variants may lie inside each other. */
  static final int MAX_DEPTH = 32;

  private final long maxBytes;
  private final ByteBudget budget;
  private final boolean shares;

  private TensorReader(long maxBytes, boolean shares) {
    this.maxBytes = maxBytes;
    this.budget = new ByteBudget(maxBytes);
    this.shares = shares;
  }

  /** Returns a reader whose results own their memory. */
  public static TensorReader copying(long maxBytes) {
    return new TensorReader(maxBytes, false);
  }

  /** Returns a reader whose results may be views of the bytes that it was given. */
  public static TensorReader sharing(long maxBytes) {
    return new TensorReader(maxBytes, true);
  }

  /** Returns a value as one kind, or refuses it. */
  public static <T extends TensorValue> T as(Class<T> kind, TensorValue value) {
    if (!kind.isInstance(value)) {
      throw TensorProtoErrors.wrongKind(kind, value);
    }
    return kind.cast(value);
  }

  /** Reads a TensorProto as the dense tensor, ragged tensor or list that it holds. */
  public TensorValue read(byte[] bytes, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    return read(new Slice(bytes, offset, offset + length), 0);
  }

  /**
   * Reads a TensorProto that is going to lie inside a variant, which makes it one level deeper. A
   * ragged tensor or a list stays a variant scalar.
   */
  public Tensor readPart(byte[] bytes) {
    return toTensor(new ParsedTensor(new Slice(bytes), budget), 1);
  }

  /** Returns the ragged tensor or list in a variant scalar, and any other tensor as it is. */
  public TensorValue unwrap(Tensor tensor) {
    if (tensor.dtype() != DType.VARIANT || tensor.shape().rank() > 0) {
      return tensor;
    }
    TensorValue value = readVariant(new Slice(tensor.getBytes(0)), 1).toValue(budget);
    return value == null ? tensor : value;
  }

  /**
   * Reads the TensorProto in a oneof. As in protobuf, the last field to be set counts, and its
   * occurrences since then are merged.
   *
   * @param wanted the fields of the oneof that hold a TensorProto
   * @param others its other fields, with their wire types
   * @return null if none of the wanted fields is the one that is set
   */
  public @Nullable TensorValue readOneOf(
      byte[] bytes, Set<Integer> wanted, Map<Integer, Integer> others) {
    ByteArrayOutputStream merged = new ByteArrayOutputStream();
    int current = 0;
    for (WireReader fields = TensorFields.of(new Slice(bytes)); fields.next(); ) {
      boolean isWanted =
          wanted.contains(fields.field()) && fields.wireType() == WireReader.DELIMITED;
      if (isWanted || fields.wireType() == others.getOrDefault(fields.field(), -1)) {
        if (fields.field() != current) {
          merged.reset();
          current = fields.field();
        }
        if (isWanted) {
          Slice value = fields.value();
          TensorFields.of(value).skipAll();
          merged.write(value.bytes(), value.start(), value.length());
        }
      }
    }
    return wanted.contains(current) ? read(new Slice(merged.toByteArray()), 0) : null;
  }

  private TensorValue read(Slice message, int depth) {
    ParsedTensor parsed = new ParsedTensor(message, budget);
    if (parsed.dtype != DType.VARIANT || parsed.shape.rank() > 0) {
      return toTensor(parsed, depth);
    }
    List<Slice> given = parsed.givenStrings();
    Variant variant = readVariant(given.isEmpty() ? Slice.EMPTY : given.get(0), depth + 1);
    TensorValue value = variant.toValue(budget);
    return value != null ? value : parsed.toStrings(List.of(serialize(variant)));
  }

  private Tensor toTensor(ParsedTensor parsed, int depth) {
    if (parsed.dtype.isFixedWidth()) {
      return parsed.toNumbers(shares);
    } else if (parsed.dtype == DType.STRING) {
      return parsed.toStrings(shares);
    }
    List<Slice> given = parsed.givenStrings();
    if (parsed.dtype == DType.RESOURCE) {
      given.forEach(element -> TensorFields.of(element).skipAll());
    } else if (parsed.dtype == DType.VARIANT) {
      given.replaceAll(element -> normalize(element, depth + 1));
    }
    return parsed.toStrings(given);
  }

  /**
   * Checks a variant that stays serialized, and rewrites it as TensorFlow would. What it holds is
   * garbage afterwards, but is paid for all the same, which bounds the time that a small message
   * can cost.
   */
  private Slice normalize(Slice message, int depth) {
    Variant variant = readVariant(message, depth);
    variant.toValue(budget);
    return serialize(variant);
  }

  private Slice serialize(Variant variant) {
    VariantMessage message = new VariantMessage(variant);
    new ByteBudget(maxBytes).charge(1, message.size());
    WireWriter out = TensorWriter.allocate(message.size(), maxBytes);
    message.writeTo(out);
    return new Slice(out.bytes());
  }

  private Variant readVariant(Slice message, int depth) {
    if (depth > MAX_DEPTH) {
      throw TensorProtoErrors.nestedTooDeep();
    }
    Slice typeName = Slice.EMPTY;
    Slice metadata = Slice.EMPTY;
    List<Tensor> tensors = new ArrayList<>();
    for (WireReader fields = TensorFields.of(message); fields.next(); ) {
      if (fields.is(Variant.TYPE_NAME, WireReader.DELIMITED)) {
        typeName = fields.value();
      } else if (fields.is(Variant.METADATA, WireReader.DELIMITED)) {
        metadata = fields.value();
      } else if (fields.is(Variant.TENSORS, WireReader.DELIMITED)) {
        budget.chargeOverhead(1, ByteBudget.BYTES_PER_TENSOR);
        tensors.add(toTensor(new ParsedTensor(fields.value(), budget), depth));
      }
    }
    return new Variant(typeName.text(), metadata, tensors);
  }
}
