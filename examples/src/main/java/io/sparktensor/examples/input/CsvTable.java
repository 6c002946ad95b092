package io.sparktensor.examples.input;

import static io.sparktensor.examples.input.CsvColumn.fieldName;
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
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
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
  private final List<Column> conversions = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private List<CsvColumn> columns = List.of();
  private long blankRows;
  private String firstBlankRow = "";

  CsvTable(List<Path> files, CsvOptions options) throws IOException {
    this.options = options;
    Path current = files.get(0);
    try {
      dialect = CsvDialect.of(current, options);
      for (Path file : files) {
        current = file;
        scan(file);
      }
    } catch (CharacterCodingException e) {
      throw InputException.notText(current, options.encoding);
    }
    checkNames(files.get(0));
    DecimalMark usual = usualMark();
    columns.stream()
        .filter(column -> !column.isGap())
        .forEach(column -> conversions.add(column.convert(usual, notes::add)));
    if (blankRows > 0) {
      notes.add(
          "Rows with no value are skipped, not read as NULL: %s of them, the first on %s."
              .formatted(blankRows, firstBlankRow));
    }
  }

  List<String> notes() {
    return notes;
  }

  /** Reads the files, given as one row each that holds only the file's partition columns. */
  Dataset<Row> read(Dataset<Row> files) {
    StructType fields = new StructType();
    for (CsvColumn column : columns) {
      fields = fields.add(fieldName(column.index), "string");
    }
    List<Column> selected = new ArrayList<>(conversions);
    for (StructField partition : files.schema().fields()) {
      selected.add(col(fieldName(fields.size())).as(partition.name()));
      fields = fields.add(fieldName(fields.size()), partition.dataType());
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
    List<CsvColumn> found =
        IntStream.range(0, record.size())
            .mapToObj(i -> new CsvColumn(i, record.get(i), options))
            .toList();
    if (columns.isEmpty()) {
      columns = found;
    } else if (!names(found).equals(names(columns))) {
      throw InputException.otherHeader(file, names(found), names(columns));
    }
  }

  private void add(Path file, long line, CSVRecord record) {
    if (record.size() != columns.size()) {
      throw InputException.raggedRow(
          file, line, record.size(), columns.size(), dialect.delimiter());
    }
    columns.forEach(column -> column.add(record.get(column.index), file, line));
  }

  private void checkNames(Path file) {
    if (columns.stream().allMatch(CsvColumn::isGap)) {
      throw InputException.empty(file);
    }
    Set<String> seen = new HashSet<>();
    for (CsvColumn column : columns) {
      if (options.header == null && DecimalMark.isNumber(column.name)) {
        throw InputException.doubtfulHeader(file, "holds the number " + column.name);
      }
      // pandas leaves its index, the first column, unnamed.
      if (options.header == null && column.index > 0 && column.unnamed && !column.isGap()) {
        throw InputException.doubtfulHeader(file, "has no name for column " + (column.index + 1));
      }
      if (!seen.add(column.name.toLowerCase(Locale.ROOT))) {
        throw InputException.repeatedName(file, column.name);
      }
    }
    for (String name : options.textColumns) {
      if (!names(columns).contains(name)) {
        throw InputException.unknownColumn(name, names(columns));
      }
    }
  }

  /** The mark for numbers such as 1.234, going by the file's other numbers; null if in doubt. */
  private @Nullable DecimalMark usualMark() {
    Set<DecimalMark> seen = EnumSet.noneOf(DecimalMark.class);
    columns.forEach(column -> seen.addAll(column.certainMark()));
    if (seen.size() == 1) {
      return seen.iterator().next();
    }
    // Semicolons are what spreadsheets use where the comma is the decimal mark.
    boolean pointsOnly = columns.stream().noneMatch(CsvColumn::hasCommas);
    return seen.isEmpty() && pointsOnly && dialect.delimiter() != ';' ? DecimalMark.POINT : null;
  }

  private static List<String> names(List<CsvColumn> columns) {
    return columns.stream().map(column -> column.name).toList();
  }
}
