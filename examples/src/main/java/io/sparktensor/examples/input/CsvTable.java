package io.sparktensor.examples.input;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.input_file_name;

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
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * CSV files, read twice by one strict parser: first to check them and type the columns, then in
 * Spark's tasks. Spark's own reader pads short rows, replaces bytes that are not text, takes a
 * second kind of line end for data, and infers 00501 to be 501.
 */
final class CsvTable {
  private final CsvDialect dialect;
  private final CsvOptions options;
  private final List<CsvColumn> columns = new ArrayList<>();
  private final List<Column> conversions = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private final Set<Integer> unnamed = new HashSet<>();
  private long blankRows;
  private String firstBlankRow = "";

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

  /** Reads the files, given as one row each that holds only the file's partition columns. */
  Dataset<Row> read(Dataset<Row> files) {
    StructType fields = new StructType();
    for (int i = 0; i < columns.size(); i++) {
      fields = fields.add(fieldName(i), DataTypes.StringType);
    }
    List<Column> selected = new ArrayList<>(conversions);
    for (StructField partition : files.schema().fields()) {
      String field = fieldName(fields.size());
      fields = fields.add(field, partition.dataType());
      selected.add(col(field).as(partition.name()));
    }
    return files
        .select(input_file_name(), col("*"))
        .flatMap(new CsvRows(dialect, options.hasHeader()), Encoders.row(fields))
        .select(selected.toArray(Column[]::new));
  }

  private void scan(Path file) throws IOException {
    long line = 1;
    boolean first = true;
    try (CSVParser parser = dialect.parse(file)) {
      for (CSVRecord record : parser) {
        if (dialect.isInTable(record)) {
          if (first) {
            start(file, record);
          }
          if (!first || !options.hasHeader()) {
            add(file, line, record);
          }
          first = false;
        } else if (couldBeNulls(record) && blankRows++ == 0) {
          firstBlankRow = "line " + line + " of " + file;
        }
        line = parser.getCurrentLineNumber() + 1;
      }
    } catch (UncheckedIOException e) {
      if (String.valueOf(e.getMessage()).contains("encapsulated token")) {
        throw InputException.badQuotes(file, line);
      }
      throw e.getCause();
    }
  }

  /** A row of NULLs has delimiters, unless the table has just one column. */
  private boolean couldBeNulls(CSVRecord record) {
    return CsvDialect.isBlank(record) && (record.size() > 1 || columns.size() == 1);
  }

  /** Takes the columns from the first record of the first file, and holds later files to them. */
  private void start(Path file, CSVRecord record) {
    List<String> names = new ArrayList<>();
    for (String field : record) {
      boolean named = options.hasHeader() && !StringUtils.isBlank(field);
      if (options.hasHeader() && !named) {
        unnamed.add(names.size());
      }
      names.add(named ? field.strip() : fieldName(names.size()));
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
      // A delimiter at the start or end of every line makes no column.
      if (!unnamed.contains(i) || !columns.get(i).isEmpty()) {
        conversions.add(columns.get(i).convert(col(fieldName(i)), usual, notes::add));
      }
    }
    if (blankRows > 0) {
      notes.add(
          "Rows with no value are skipped, not read as NULL: %s of them, the first on %s."
              .formatted(blankRows, firstBlankRow));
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
    // pandas leaves its index, the first column, unnamed.
    for (int i = 1; i < names.size(); i++) {
      if (options.header == null && unnamed.contains(i) && !columns.get(i).isEmpty()) {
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
