package io.sparktensor.examples.input;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.trim;
import static org.apache.spark.sql.functions.when;

import java.nio.file.Path;
import java.util.EnumSet;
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
  private static final int MAX_QUOTED = 40;

  final int index;
  final String name;

  /** Whether there is a header, and it leaves this column out. */
  final boolean unnamed;

  private final String nullValue;

  /** The marks under which every value so far is a number. */
  private final Set<DecimalMark> marks = EnumSet.noneOf(DecimalMark.class);

  /** The marks under which some value is not a whole number. */
  private final Set<DecimalMark> fractional = EnumSet.noneOf(DecimalMark.class);

  private boolean empty = true;
  private boolean allBoolean;
  private boolean anyNumber;
  private boolean anyComma;
  private @Nullable String firstWithMark;
  private @Nullable String firstText;

  CsvColumn(int index, @Nullable String heading, CsvOptions options) {
    String given = options.hasHeader() && heading != null ? heading.strip() : "";
    this.index = index;
    this.name = given.isEmpty() ? fieldName(index) : given;
    this.unnamed = options.hasHeader() && given.isEmpty();
    this.nullValue = options.nullValue;
    if (!options.textColumns.contains(name)) {
      allBoolean = true;
      marks.addAll(
          options.decimalMark == null
              ? EnumSet.allOf(DecimalMark.class)
              : Set.of(options.decimalMark));
    }
  }

  /** The name of a field by its position, as Spark gives it. */
  static String fieldName(int index) {
    return "_c" + index;
  }

  /** Whether this is no column, only a delimiter too many on every line. */
  boolean isGap() {
    return unnamed && empty;
  }

  boolean hasCommas() {
    return isNumeric() && anyComma;
  }

  /** The mark of this column's numbers, if they can be read in only one way. */
  Set<DecimalMark> certainMark() {
    return isNumeric() && marks.size() == 1 ? marks : Set.of();
  }

  void add(@Nullable String field, Path file, long line) {
    String text = StringUtils.strip(field, " ");
    if (text == null || text.isEmpty() || text.equals(nullValue)) {
      return;
    }
    empty = false;
    allBoolean &= text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false");
    anyNumber = anyNumber || DecimalMark.isNumber(text) || DISPLAYED_NUMBER.matcher(text).matches();
    if (NOT_FINITE.matcher(text).matches()) {
      fractional.addAll(marks);
    } else if (!marks.isEmpty()) {
      addNumber(text, file, line);
    }
  }

  /** Rules out the marks under which a value is no number. With none left, the column is text. */
  private void addNumber(String text, Path file, long line) {
    marks.removeIf(mark -> !mark.reads(text) || CODE.matcher(text).matches());
    marks.stream().filter(mark -> !mark.isWhole(text)).forEach(fractional::add);
    anyComma |= text.contains(",");
    if (marks.isEmpty()) {
      firstText = quote(text, file, line);
    } else if (firstWithMark == null && StringUtils.containsAny(text, '.', ',')) {
      firstWithMark = quote(text, file, line);
    }
  }

  /**
   * Converts the column from the text of its fields.
   *
   * @param usual the mark to go by if the numbers can be read both ways, or null to refuse them
   */
  Column convert(@Nullable DecimalMark usual, Consumer<String> notes) {
    Column field = col(fieldName(index));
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
    if (!empty && allBoolean) {
      return value.cast("boolean").as(name);
    }
    if (anyNumber && firstText != null) {
      notes.accept("Column `%s` is kept as text because of %s.".formatted(name, firstText));
    }
    return when(not(field.isin("", nullValue)), field).as(name);
  }

  private boolean isNumeric() {
    return anyNumber && !marks.isEmpty();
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

  private static String quote(String text, Path file, long line) {
    String shown = StringUtils.abbreviate(StringUtils.normalizeSpace(text), MAX_QUOTED);
    return "'%s' on line %s of %s".formatted(shown, line, file);
  }
}
