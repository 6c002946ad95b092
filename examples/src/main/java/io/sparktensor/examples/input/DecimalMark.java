package io.sparktensor.examples.input;

import java.math.BigInteger;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;

/** The two ways to write a number: 1,234.5 and 1.234,5. */
enum DecimalMark {
  POINT('.', ','),
  COMMA(',', '.');

  private final char mark;
  private final char grouping;
  private final Pattern number;

  DecimalMark(char mark, char grouping) {
    this.mark = mark;
    this.grouping = grouping;
    String whole = "(\\d+|[1-9]\\d{0,2}([" + grouping + "]\\d{3})+)";
    String fraction = "[" + mark + "]\\d+";
    // At most two digits of exponent above zero, so that no number overflows a DOUBLE.
    String exponent = "[eE](-\\d{1,3}|\\+?\\d{1,2})";
    this.number =
        Pattern.compile(
            "[+-]?(" + whole + "(" + fraction + ")?|" + fraction + ")(" + exponent + ")?");
  }

  static boolean isNumber(String text) {
    return POINT.number.matcher(text).matches() || COMMA.number.matcher(text).matches();
  }

  /** Whether a text is a number under this mark, and if whole, one that a BIGINT holds. */
  boolean reads(String text) {
    return number.matcher(text).matches()
        && (!isWhole(text)
            || new BigInteger(StringUtils.remove(text, grouping)).bitLength() < Long.SIZE);
  }

  /** Whether a number is written as a whole one. */
  boolean isWhole(String text) {
    return StringUtils.containsNone(text, mark, 'e', 'E');
  }

  /** Rewrites numbers as Spark's casts expect them. */
  Column normalize(Column text) {
    return functions.translate(text, "" + mark + grouping, ".");
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
