package io.sparktensor.examples.input;

import java.nio.file.Path;
import org.apache.commons.lang3.StringUtils;

/** A value and where it stands, to quote in a message. */
record CsvValue(String text, Path file, long line) {
  private static final int MAX_QUOTED = 40;

  @Override
  public String toString() {
    String quoted = StringUtils.abbreviate(StringUtils.normalizeSpace(text), MAX_QUOTED);
    return "'" + quoted + "' on line " + line + " of " + file;
  }
}
