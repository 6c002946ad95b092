package io.sparktensor.examples.input;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.IOUtils;
import org.apache.spark.sql.DataFrameReader;

/** How a CSV file is written, told from its start. Quoting is always that of RFC 4180. */
record CsvDialect(Charset charset, char delimiter) {
  private static final char[] DELIMITERS = {',', ';', '\t', '|'};
  private static final int SAMPLE_CHARS = 1 << 20;
  private static final int SAMPLE_RECORDS = 100;

  static CsvDialect of(Path file, CsvOptions options) throws IOException {
    Charset charset = options.encoding != null ? options.encoding : charsetOf(file);
    StringWriter start = new StringWriter();
    try (Reader in = TextFiles.read(file, charset)) {
      IOUtils.copyLarge(in, start, 0, SAMPLE_CHARS);
    }
    String sample = start.toString();
    if (sample.indexOf('\0') >= 0) {
      throw InputException.notText(file, charset);
    }
    char delimiter = options.delimiter != null ? options.delimiter : delimiterOf(file, sample);
    return new CsvDialect(charset, delimiter);
  }

  /** Opens a parser that, unlike Spark's, fails on bad quoting and on bytes that are not text. */
  CSVParser parse(Path file, LineEnds lineEnds) throws IOException {
    return format(delimiter).parse(lineEnds.watch(TextFiles.read(file, charset)));
  }

  void configure(DataFrameReader reader) {
    reader
        .option("encoding", charset.name())
        .option("sep", delimiter == '\\' ? "\\\\" : String.valueOf(delimiter))
        .option("multiLine", true)
        .option("escape", "\"");
  }

  private static CSVFormat format(char delimiter) {
    return CSVFormat.RFC4180.builder().setDelimiter(delimiter).build();
  }

  private static Charset charsetOf(Path file) throws IOException {
    try (InputStream in = TextFiles.bytes(file)) {
      return switch (in.read() << 8 | in.read()) {
        case 0xFEFF -> UTF_16BE;
        case 0xFFFE -> UTF_16LE;
        default -> UTF_8;
      };
    }
  }

  /** Picks the delimiter that splits the most records into the same number of fields. */
  private static char delimiterOf(Path file, String sample) throws IOException {
    char best = ',';
    char rival = best;
    int bestScore = 0;
    for (char candidate : DELIMITERS) {
      int score = evenRecords(sample, candidate);
      if (score > bestScore) {
        best = candidate;
        rival = candidate;
        bestScore = score;
      } else if (score > 0 && score == bestScore) {
        rival = candidate;
      }
    }
    if (rival != best) {
      throw InputException.ambiguousDelimiter(file, best, rival);
    }
    return best;
  }

  /** Counts the records of the commonest width, or none if that width is a single field. */
  private static int evenRecords(String sample, char delimiter) throws IOException {
    Map<Integer, Integer> recordsByWidth = new TreeMap<>(Comparator.reverseOrder());
    try (CSVParser parser = CSVParser.parse(sample, format(delimiter))) {
      parser.stream()
          .filter(record -> !isBlankLine(record))
          .limit(SAMPLE_RECORDS)
          .forEach(record -> recordsByWidth.merge(record.size(), 1, Integer::sum));
    } catch (UncheckedIOException quotesDoNotFit) {
      // The records up to here are the evidence. Real faults are reported by the full pass.
    }
    return recordsByWidth.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .filter(commonest -> commonest.getKey() > 1)
        .map(Map.Entry::getValue)
        .orElse(0);
  }

  static boolean isBlankLine(CSVRecord record) {
    return record.size() == 1 && record.get(0).isEmpty();
  }
}
