package io.sparktensor.examples.input;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * CSV files that have passed one strict reading. Spark's reader pads short rows, replaces bytes
 * that are not text, and infers 00501 to be 501. So this reading takes the place of its inference:
 * Spark reads every field as text, and converts the columns as decided here.
 */
final class CsvTable {
  private final CsvDialect dialect;
  private final CsvOptions options;
  private final List<CsvColumn> columns = new ArrayList<>();
  private final List<Column> conversions = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private final LineEnds lineEnds = new LineEnds();
  private String lineEnd = "\n";
  private long blankLines;

  private CsvTable(CsvDialect dialect, CsvOptions options) {
    this.dialect = dialect;
    this.options = options;
  }

  static CsvTable survey(List<Path> files, CsvOptions options) throws IOException {
    Path current = files.get(0);
    try {
      CsvTable table = new CsvTable(CsvDialect.of(current, options), options);
      for (Path file : files) {
        current = file;
        table.scan(file);
      }
      table.decide(files.get(0));
      return table;
    } catch (CharacterCodingException e) {
      throw InputException.wrongEncoding(current, options.encoding);
    }
  }

  List<String> notes() {
    return notes;
  }

  void configure(DataFrameReader reader) {
    StructType fields = new StructType();
    for (int i = 0; i < columns.size(); i++) {
      fields = fields.add(fieldName(i), DataTypes.StringType);
    }
    reader.schema(fields).option("header", options.hasHeader()).option("lineSep", lineEnd);
    dialect.configure(reader);
  }

  /** Names and converts the fields. Columns from the names of folders follow them unchanged. */
  Dataset<Row> convert(Dataset<Row> fields) {
    List<Column> selected = new ArrayList<>(conversions);
    String[] names = fields.columns();
    for (int i = columns.size(); i < names.length; i++) {
      selected.add(functions.col("`" + names[i].replace("`", "``") + "`"));
    }
    return fields.select(selected.toArray(Column[]::new));
  }

  private void scan(Path file) throws IOException {
    long line = 1;
    boolean first = true;
    try (CSVParser parser = dialect.parse(file, lineEnds)) {
      for (CSVRecord record : parser) {
        lineEnds.leaveOut(record);
        if (CsvDialect.isBlankLine(record)) {
          blankLines++;
        } else {
          if (first) {
            start(file, record);
          }
          if (!first || !options.hasHeader()) {
            add(file, line, record);
          }
          first = false;
        }
        line = parser.getCurrentLineNumber() + 1;
      }
    } catch (UncheckedIOException e) {
      if (String.valueOf(e.getMessage()).contains("encapsulated token")) {
        throw InputException.badQuotes(file, line);
      }
      throw e.getCause();
    }
    lineEnd = lineEnds.only(file);
  }

  /** Takes the columns from the first record of the first file, and holds later files to them. */
  private void start(Path file, CSVRecord record) {
    List<String> names = new ArrayList<>();
    for (String field : record) {
      names.add(options.hasHeader() && !field.isBlank() ? field.strip() : fieldName(names.size()));
    }
    if (columns.isEmpty()) {
      names.forEach(name -> columns.add(new CsvColumn(name, options)));
    } else if (!names.equals(names())) {
      throw InputException.otherHeader(file, names, names());
    }
  }

  private void add(Path file, long line, CSVRecord record) {
    if (record.size() != columns.size()) {
      throw InputException.raggedRow(
          file, line, record.size(), columns.size(), dialect.delimiter());
    }
    for (int i = 0; i < columns.size(); i++) {
      columns.get(i).add(record.get(i), file, line);
    }
  }

  private void decide(Path file) {
    checkNames(file);
    DecimalMark usual = usualMark();
    for (int i = 0; i < columns.size(); i++) {
      conversions.add(columns.get(i).convert(functions.col(fieldName(i)), usual, notes::add));
    }
    // With more columns, an empty row has delimiters, so a blank line is no row at all.
    if (columns.size() == 1 && blankLines > 0) {
      notes.add("Blank lines are skipped, not read as NULL: " + blankLines + " of them.");
    }
  }

  private void checkNames(Path file) {
    if (columns.isEmpty()) {
      throw InputException.empty(file);
    }
    Set<String> seen = new HashSet<>();
    List<String> names = names();
    for (String name : names) {
      if (options.header == null && CsvColumn.isNumber(name)) {
        throw InputException.doubtfulHeader(file, "holds the number " + name);
      }
      if (!seen.add(name.toLowerCase(Locale.ROOT))) {
        throw InputException.repeatedName(file, name);
      }
    }
    // pandas leaves its index unnamed, and some programs end every line with a delimiter.
    for (int i = 1; i < names.size(); i++) {
      if (options.header == null
          && names.get(i).equals(fieldName(i))
          && !columns.get(i).isEmpty()) {
        throw InputException.doubtfulHeader(file, "has no name for column " + (i + 1));
      }
    }
    for (String name : options.textColumns) {
      if (!names.contains(name)) {
        throw InputException.unknownColumn(name, names);
      }
    }
  }

  /** The mark for numbers such as 1.234, going by the file's other numbers; null if in doubt. */
  private @Nullable DecimalMark usualMark() {
    Set<DecimalMark> seen = EnumSet.noneOf(DecimalMark.class);
    columns.forEach(column -> column.certainMark().ifPresent(seen::add));
    if (seen.size() == 1) {
      return seen.iterator().next();
    }
    // Semicolons are what spreadsheets use where the comma is the decimal mark.
    boolean pointsOnly = columns.stream().noneMatch(CsvColumn::hasCommas);
    return seen.isEmpty() && pointsOnly && dialect.delimiter() != ';' ? DecimalMark.POINT : null;
  }

  private List<String> names() {
    return columns.stream().map(CsvColumn::name).toList();
  }

  private static String fieldName(int index) {
    return "_c" + index;
  }
}
