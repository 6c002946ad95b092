package io.sparktensor.internal.layout;

import io.sparktensor.internal.vector.Type;
import io.sparktensor.internal.vector.TypeId;

/** Which list a feature holds. */
public enum ListKind {
  NONE(0, "nothing"),
  BYTES(0x0a, "bytes"),
  FLOAT(0x12, "floats"),
  INT64(0x1a, "integers");

  private final byte tag;
  private final String plural;

  ListKind(int tag, String plural) {
    this.tag = (byte) tag;
    this.plural = plural;
  }

  /** The list's tag in a {@code Feature}. */
  public byte tag() {
    return tag;
  }

  /** The values, as a message names them. */
  public String plural() {
    return plural;
  }

  /** The list that holds the values of a scalar type; NONE for complex numbers and VOID. */
  public static ListKind of(Type type) {
    if (type.isIntegral() || (type.is(TypeId.DECIMAL) && type.scale() == 0)) {
      return INT64;
    }
    return type.isBytes() ? BYTES : type.dtype() == null || type.is(TypeId.STRUCT) ? NONE : FLOAT;
  }

  public static ListKind ofTag(int tag) {
    return tag == INT64.tag ? INT64 : tag == FLOAT.tag ? FLOAT : tag == BYTES.tag ? BYTES : NONE;
  }
}
