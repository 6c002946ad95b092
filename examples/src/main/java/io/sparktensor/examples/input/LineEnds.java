package io.sparktensor.examples.input;

import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.lang3.StringUtils;

/**
 * Finds what ends the records of a CSV: the line breaks of its text, less those inside its fields.
 * Spark's parser knows one line end at a time, and takes any other for data.
 */
final class LineEnds {
  private long carriageReturns;
  private long lineFeeds;
  private long pairs;

  /** Counts what a parser reads, which it does in blocks. */
  Reader watch(Reader text) {
    return new FilterReader(text) {
      private boolean afterCarriageReturn;

      @Override
      public int read(char[] buffer, int offset, int length) throws IOException {
        int read = super.read(buffer, offset, length);
        if (read > 0) {
          String block = new String(buffer, offset, read);
          count(block, 1);
          pairs += afterCarriageReturn && block.startsWith("\n") ? 1 : 0;
          afterCarriageReturn = block.endsWith("\r");
        }
        return read;
      }
    };
  }

  void leaveOut(CSVRecord record) {
    for (int i = 0; i < record.size(); i++) {
      count(record.get(i), -1);
    }
  }

  /** Returns the line end of all that was read, up to the end of the given file. */
  String only(Path file) {
    if (carriageReturns == 0 || lineFeeds == 0) {
      return carriageReturns == 0 ? "\n" : "\r";
    }
    if (carriageReturns == pairs && lineFeeds == pairs) {
      return "\r\n";
    }
    throw InputException.mixedLineEnds(file);
  }

  private void count(String text, long sign) {
    carriageReturns += sign * StringUtils.countMatches(text, '\r');
    lineFeeds += sign * StringUtils.countMatches(text, '\n');
    pairs += sign * StringUtils.countMatches(text, "\r\n");
  }
}
