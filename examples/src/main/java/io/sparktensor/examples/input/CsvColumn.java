package io.sparktensor.examples.input;

import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.trim;
import static org.apache.spark.sql.functions.when;

import java.math.BigInteger;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Column;
import org.jspecify.annotations.Nullable;

/**
 * Sees every value of one CSV column, then picks its type: BOOLEAN, BIGINT or DOUBLE if all its
 * values are that, and otherwise STRING, which loses nothing.
 */
final class CsvColumn {
  /** Digits that a number would not keep: postcodes and telephone numbers. */
  private static final Pattern CODE = Pattern.compile("[+-]?0\\d+|\\+\\d{7,}");

  /** Numbers as a spreadsheet displays them, such as $5, (5), 5% or 1 234. They earn a note. */
  private static final Pattern DISPLAYED_NUMBER =
      Pattern.compile("[-−(\\p{Sc}\\h]*\\d[\\d.,'\\h]*[-)%\\p{Sc}]?");

  private static final Pattern NOT_FINITE = Pattern.compile("(?i)nan|[+-]?inf(inity)?");
  private static final int DIGITS_THAT_ALWAYS_FIT = 18;

  private final String name;
  private final String nullValue;
  private final boolean keepText;

  /** The marks under which every value so far is a number. */
  private final Set<DecimalMark> marks;

  /** The marks under which some value is not a whole number. */
  private final Set<DecimalMark> fractional = EnumSet.noneOf(DecimalMark.class);

  private boolean empty = true;
  private boolean allBoolean = true;
  private boolean anyNumber;
  private boolean anyComma;
  private @Nullable CsvValue firstWithMark;
  private @Nullable CsvValue firstText;

  CsvColumn(String name, CsvOptions options) {
    this.name = name;
    this.nullValue = options.nullValue;
    this.keepText = options.textColumns.contains(name);
    this.marks =
        options.decimalMark == null
            ? EnumSet.allOf(DecimalMark.class)
            : EnumSet.of(options.decimalMark);
  }

  static boolean isNumber(String text) {
    return Arrays.stream(DecimalMark.values()).anyMatch(mark -> mark.isNumber(text));
  }

  String name() {
    return name;
  }

  boolean isEmpty() {
    return empty;
  }

  boolean hasCommas() {
    return isNumeric() && anyComma;
  }

  /** The mark of this column's numbers, if they can be read in only one way. */
  Optional<DecimalMark> certainMark() {
    return isNumeric() && marks.size() == 1 ? marks.stream().findAny() : Optional.empty();
  }

  void add(@Nullable String field, Path file, long line) {
    String text = StringUtils.strip(field, " ");
    if (text == null || text.isEmpty() || text.equals(nullValue)) {
      return;
    }
    empty = false;
    allBoolean &= text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false");
    if (firstText == null && !addNumber(text, file, line)) {
      firstText = new CsvValue(text, file, line);
    }
    anyNumber = anyNumber || isNumber(text) || DISPLAYED_NUMBER.matcher(text).matches();
  }

  /**
   * Converts the column from the text of its fields.
   *
   * @param usual the mark to go by if the numbers can be read both ways, or null to refuse them
   */
  Column convert(Column field, @Nullable DecimalMark usual, Consumer<String> notes) {
    Column text = trim(field);
    Column value = when(not(text.isin("", nullValue)), text);
    if (isNumeric()) {
      DecimalMark mark = mark(usual);
      if (anyComma || (mark == DecimalMark.COMMA && firstWithMark != null)) {
        notes.accept(
            "Column `%s` is read as numbers with a decimal %s. To keep it as text: --text '%1$s'"
                .formatted(name, mark));
      }
      return mark.normalize(value).cast(fractional.contains(mark) ? "double" : "bigint").as(name);
    }
    if (!keepText && !empty && allBoolean) {
      return value.cast("boolean").as(name);
    }
    if (!keepText && anyNumber) {
      notes.accept("Column `%s` is kept as text because of %s.".formatted(name, firstText));
    }
    return when(not(field.isin("", nullValue)), field).as(name);
  }

  private boolean isNumeric() {
    return !keepText && anyNumber && firstText == null;
  }

  private DecimalMark mark(@Nullable DecimalMark usual) {
    if (marks.size() == 1 || firstWithMark == null) {
      return marks.iterator().next();
    }
    if (usual == null) {
      throw InputException.ambiguousNumber(name, firstWithMark);
    }
    return usual;
  }

  /** Returns whether the value is a number, written as the earlier ones were. */
  private boolean addNumber(String text, Path file, long line) {
    if (NOT_FINITE.matcher(text).matches()) {
      fractional.addAll(marks);
      return true;
    }
    if (CODE.matcher(text).matches()) {
      return false;
    }
    marks.removeIf(mark -> !mark.isNumber(text) || (mark.isWhole(text) && !fitsLong(text)));
    for (DecimalMark mark : marks) {
      if (!mark.isWhole(text)) {
        fractional.add(mark);
      }
    }
    anyComma |= text.indexOf(',') >= 0;
    if (firstWithMark == null && StringUtils.containsAny(text, '.', ',')) {
      firstWithMark = new CsvValue(text, file, line);
    }
    return !marks.isEmpty();
  }

  private static boolean fitsLong(String whole) {
    return whole.length() <= DIGITS_THAT_ALWAYS_FIT
        || new BigInteger(whole.replaceAll("[.,]", "")).bitLength() < Long.SIZE;
  }
}
