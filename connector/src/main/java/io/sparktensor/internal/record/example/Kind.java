package io.sparktensor.internal.record.example;

/** Which list a feature holds. */
public enum Kind {
  NONE(0, "nothing"),
  BYTES(0x0a, "bytes"),
  FLOAT(0x12, "floats"),
  INT64(0x1a, "integers");

  private final byte tag;
  private final String plural;

  Kind(int tag, String plural) {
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

  static Kind ofTag(int tag) {
    return tag == INT64.tag ? INT64 : tag == FLOAT.tag ? FLOAT : tag == BYTES.tag ? BYTES : NONE;
  }
}
