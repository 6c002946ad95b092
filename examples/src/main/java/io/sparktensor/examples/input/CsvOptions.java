package io.sparktensor.examples.input;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What the user can say about a CSV file, where the file leaves doubt. */
public final class CsvOptions {
  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "Such as windows-1252. Default: UTF-8. A byte-order mark overrules it.")
  Charset encoding = StandardCharsets.UTF_8;

  @Option(
      names = "--delimiter",
      paramLabel = "CHAR",
      description = "Default: a comma, semicolon, tab or bar, whichever splits the lines evenly.")
  @Nullable Character delimiter;

  @Option(
      names = "--header",
      negatable = true,
      description = "Whether the first line names the columns. Otherwise they are _c0, _c1, ...")
  @Nullable Boolean header;

  @Option(
      names = "--decimal-mark",
      paramLabel = "MARK",
      description = "One of ${COMPLETION-CANDIDATES}. Default: told from the numbers.")
  @Nullable DecimalMark decimalMark;

  @Option(
      names = "--null-value",
      paramLabel = "TEXT",
      description = "Read this text, such as NA, as NULL. An empty field always is.")
  String nullValue = "";

  @Option(
      names = "--text",
      paramLabel = "COLUMN",
      description = "Keep this column as text, whatever it looks like.")
  List<String> textColumns = new ArrayList<>();

  @Option(names = "--keep-spaces", description = "Keep the spaces around text that is not quoted.")
  boolean keepSpaces;

  /** Options that leave everything to be told from the file. */
  public CsvOptions() {}

  boolean hasHeader() {
    return header == null || header;
  }
}
