package io.sparktensor.internal.feature;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A reusable view of one string or integer, valid until it is set again.
 *
 * <p>An integer's bytes are big-endian with the sign flipped. They sort as the numbers do, so
 * counting, ranking and finding tokens is the same for both kinds.
 */
public final class Token implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final int MAX_DIGITS = Long.toString(Long.MIN_VALUE).length();

  /** What the tokens of one column are. As constants, they are Strings or Longs. */
  public enum Kind {
    STRING,
    INTEGER;

    /** Refuses a constant of the other kind, so that 7 and "7" are never taken for each other. */
    public void check(String name, Object constant) {
      if (!(this == STRING ? constant instanceof String : constant instanceof Long)) {
        throw FeatureErrors.otherKind(name, constant, this);
      }
    }
  }

  private final Kind kind;
  private final byte[] scratch = new byte[MAX_DIGITS];
  private byte[] bytes = scratch;
  private int offset;
  private int length;
  private transient @Nullable Token text;

  public Token(Kind kind) {
    this.kind = kind;
  }

  /** Returns the token of a String or a Long. */
  public static Token of(Object constant) {
    if (constant instanceof Long number) {
      return new Token(Kind.INTEGER).set(number);
    }
    byte[] text = ((String) constant).getBytes(UTF_8);
    return new Token(Kind.STRING).set(text, 0, text.length);
  }

  public Token set(long number) {
    WORD.set(scratch, 0, number ^ Long.MIN_VALUE);
    return set(scratch, 0, Long.BYTES);
  }

  public Token set(byte[] bytes, int offset, int length) {
    this.bytes = bytes;
    this.offset = offset;
    this.length = length;
    return this;
  }

  /** Returns this token if it is a string, and otherwise a view of its decimal text. */
  public Token asText() {
    if (!isInteger()) {
      return this;
    } else if (text == null) {
      text = new Token(Kind.STRING);
    }
    return text.setDigits(number());
  }

  private Token setDigits(long number) {
    int start = MAX_DIGITS;
    long rest = number;
    do {
      scratch[--start] = (byte) ('0' + Math.abs(rest % 10));
      rest /= 10;
    } while (rest != 0);
    if (number < 0) {
      scratch[--start] = '-';
    }
    return set(scratch, start, MAX_DIGITS - start);
  }

  public boolean isInteger() {
    return kind == Kind.INTEGER;
  }

  /** Returns the value of an integer token. */
  public long number() {
    return (long) WORD.get(bytes, offset) ^ Long.MIN_VALUE;
  }

  public byte[] bytes() {
    return bytes;
  }

  public int offset() {
    return offset;
  }

  public int length() {
    return length;
  }

  /** Returns the token as a String or a Long. */
  public Object toConstant() {
    return isInteger() ? (Object) number() : new String(bytes, offset, length, UTF_8);
  }

  /** Returns whether the token can be written as text without loss. */
  public boolean isUnicode() {
    return isInteger() || Utf8.isValid(bytes, offset, offset + length);
  }

  boolean sameAs(Token other) {
    return Arrays.equals(
        bytes, offset, offset + length, other.bytes, other.offset, other.offset + other.length);
  }
}
