package io.sparktensor.tensor;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The type of a tensor's elements, as TensorFlow names and numbers it. */
public enum DType {
  // What an element is, its bytes, TensorFlow's DataType number, its typed field in a TensorProto.
  BOOL(Kind.BOOL, 1, 10, 11),
  INT8(Kind.SIGNED, 1, 6, 7),
  INT16(Kind.SIGNED, 2, 5, 7),
  INT32(Kind.SIGNED, 4, 3, 7),
  INT64(Kind.SIGNED, 8, 9, 10),
  UINT8(Kind.UNSIGNED, 1, 4, 7),
  UINT16(Kind.UNSIGNED, 2, 17, 7),
  UINT32(Kind.UNSIGNED, 4, 22, 16),
  UINT64(Kind.UNSIGNED, 8, 23, 17),
  FLOAT16(Kind.FLOAT, 2, 19, 13),
  BFLOAT16(Kind.FLOAT, 2, 14, 13),
  FLOAT32(Kind.FLOAT, 4, 1, 5),
  FLOAT64(Kind.FLOAT, 8, 2, 6),
  COMPLEX64(Kind.COMPLEX, 8, 8, 9),
  COMPLEX128(Kind.COMPLEX, 16, 18, 12),
  QINT8(Kind.SIGNED, 1, 11, 7),
  QUINT8(Kind.UNSIGNED, 1, 12, 7),
  QINT16(Kind.SIGNED, 2, 15, 7),
  QUINT16(Kind.UNSIGNED, 2, 16, 7),
  QINT32(Kind.SIGNED, 4, 13, 7),
  /** Byte strings, which need not be text. */
  STRING(Kind.STRING, 0, 7, 8),
  /** A scalar that holds a serialized resource handle. It is only read and passed on. */
  RESOURCE(Kind.OPAQUE, 0, 20, 14),
  /** Elements that each hold a serialized variant. They are only read and passed on. */
  VARIANT(Kind.OPAQUE, 0, 21, 15);

  /** What an element is. A quantized dtype has the kind of the integer that it is stored in. */
  public enum Kind {
    BOOL,
    SIGNED,
    UNSIGNED,
    FLOAT,
    COMPLEX,
    STRING,
    OPAQUE
  }

  private static final List<DType> ALL = List.of(values());
  private static final Map<String, DType> ALIASES =
      Map.of("half", FLOAT16, "float", FLOAT32, "double", FLOAT64);

  private final Kind kind;
  private final int byteWidth;
  private final int number;
  private final int typedField;

  DType(Kind kind, int byteWidth, int number, int typedField) {
    this.kind = kind;
    this.byteWidth = byteWidth;
    this.number = number;
    this.typedField = typedField;
  }

  /**
   * Returns the dtype with this name, ignoring case and a {@code tf.} or {@code DT_} prefix. {@code
   * half}, {@code float} and {@code double} are aliases.
   *
   * @throws TensorException if there is none
   */
  public static DType parse(String name) {
    String bare = name.toLowerCase(Locale.ROOT).replaceFirst("^(tf\\.|dt_)", "");
    return ALL.stream()
        .filter(dtype -> dtype.toString().equals(bare) || dtype == ALIASES.get(bare))
        .findFirst()
        .orElseThrow(() -> TensorErrors.unknownDType(name));
  }

  /**
   * Returns the dtype with this number in TensorFlow's {@code DataType}.
   *
   * @throws TensorException if there is none
   */
  public static DType forNumber(int number) {
    for (DType dtype : ALL) {
      if (dtype.number == number) {
        return dtype;
      }
    }
    throw TensorErrors.unsupportedDType(number);
  }

  /** Returns what an element is. */
  public Kind kind() {
    return kind;
  }

  /** Returns the number in TensorFlow's {@code DataType}. */
  public int number() {
    return number;
  }

  /** Returns the number of the repeated {@code TensorProto} field for this dtype. */
  public int typedField() {
    return typedField;
  }

  /** Returns the bytes in one element, or 0 where elements differ in length. */
  public int byteWidth() {
    return byteWidth;
  }

  /** Returns whether this is a number or a boolean, whose elements all have the same length. */
  public boolean isFixedWidth() {
    return byteWidth > 0;
  }

  /** Returns whether this is an integer, quantized ones included. */
  public boolean isInteger() {
    return kind == Kind.SIGNED || kind == Kind.UNSIGNED;
  }

  /** Returns whether {@link Tensor#cast} takes elements of this dtype to {@code target}. */
  public boolean convertsTo(DType target) {
    return switch (kind) {
      case SIGNED, UNSIGNED -> target.isInteger() || FLOAT64.convertsTo(target);
      case FLOAT -> target.kind == Kind.FLOAT || target.kind == Kind.COMPLEX;
      case COMPLEX -> target.kind == Kind.COMPLEX;
      case BOOL, STRING, OPAQUE -> target == this;
    };
  }

  /** Returns TensorFlow's name, such as {@code float32}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
