package io.sparktensor.internal.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sparktensor.internal.vector.Column;
import io.sparktensor.internal.vector.Type;
import io.sparktensor.internal.vector.TypeId;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Parses the text of {@code pad.<column>} as a value of the column's element type. */
public final class PadValue {
  private PadValue() {}

  /** What appends the value to a column, or null if the leaf is not padded. */
  public static @Nullable Consumer<Column> of(Leaf leaf) {
    String text = leaf.options().pad();
    try {
      return text == null ? null : parse(text, leaf.path().element());
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw LayoutErrors.optionNeeds(
          "pad", leaf.key(), "a value of type " + leaf.path().element() + ", not " + text);
    }
  }

  private static Consumer<Column> parse(String text, Type type) {
    String number = text.strip();
    if (type.isIntegral()) {
      long value = type.is(TypeId.BOOLEAN) ? parseBoolean(number) : Long.parseLong(number);
      require(value >= type.min() && value <= type.max());
      return column -> column.addIntegral(value);
    } else if (type.isBytes()) {
      return column -> column.addBytes(text.getBytes(UTF_8));
    } else if (type.is(TypeId.FLOAT)) {
      float value = Float.parseFloat(number);
      require(!Float.isInfinite(value) || number.endsWith("Infinity"));
      return column -> column.addFloat(value);
    } else if (type.is(TypeId.DOUBLE)) {
      double value = Double.parseDouble(number);
      require(!Double.isInfinite(value) || number.endsWith("Infinity"));
      return column -> column.addDouble(value);
    } else if (type.is(TypeId.DECIMAL)) {
      BigDecimal value = new BigDecimal(number).setScale(type.scale(), RoundingMode.UNNECESSARY);
      require(value.precision() <= type.precision());
      return column -> column.addDecimal(value);
    }
    require(type.is(TypeId.STRUCT));
    Consumer<Column> real = parse(text, type.child(0));
    return complex -> {
      real.accept(complex.getChild(0));
      complex.getChild(1).addZero();
      complex.addStruct();
    };
  }

  private static long parseBoolean(String text) {
    return List.of("false", "true", "0", "1").indexOf(text.toLowerCase(Locale.ROOT)) % 2;
  }

  private static void require(boolean holds) {
    if (!holds) {
      throw new IllegalArgumentException();
    }
  }
}
