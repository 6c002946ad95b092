package io.sparktensor.internal.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Parses the text of {@code pad.<column>} as a value of the column's element type. */
public final class PadValue {
  private PadValue() {}

  /** The value as Catalyst holds it, or null if the leaf is not padded. */
  public static @Nullable Object of(Leaf leaf) {
    String text = leaf.options().pad();
    try {
      return text == null ? null : parse(text, leaf.path().element());
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw LayoutErrors.optionNeeds(
          "pad", leaf.key(), "a value of type " + leaf.path().element().sql() + ", not " + text);
    }
  }

  private static Object parse(String text, DataType type) {
    String number = text.strip();
    return switch (Scalar.of(type)) {
      case BOOLEAN -> parseBoolean(number);
      case BYTE -> Byte.valueOf(number);
      case SHORT -> Short.valueOf(number);
      case INT -> Integer.valueOf(number);
      case LONG -> Long.valueOf(number);
      case FLOAT -> (float) finiteIfWrittenSo(Float.parseFloat(number), number);
      case DOUBLE -> finiteIfWrittenSo(Double.parseDouble(number), number);
      case DECIMAL, WHOLE_DECIMAL -> parseDecimal(number, (DecimalType) type);
      case STRING -> UTF8String.fromString(text);
      case BINARY -> text.getBytes(UTF_8);
      case COMPLEX -> {
        DataType part = ((StructType) type).fields()[0].dataType();
        yield new GenericInternalRow(new Object[] {parse(text, part), parse("0", part)});
      }
      case VOID -> throw new IllegalArgumentException();
    };
  }

  private static boolean parseBoolean(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "1" -> true;
      case "false", "0" -> false;
      default -> throw new IllegalArgumentException();
    };
  }

  private static double finiteIfWrittenSo(double value, String text) {
    if (Double.isInfinite(value) && !text.endsWith("Infinity")) {
      throw new ArithmeticException();
    }
    return value;
  }

  private static Decimal parseDecimal(String text, DecimalType type) {
    BigDecimal value = new BigDecimal(text).setScale(type.scale(), RoundingMode.UNNECESSARY);
    return Decimal.apply(value, type.precision(), type.scale());
  }
}
