package io.sparktensor.examples.cli;

import io.sparktensor.examples.input.InputException;
import io.sparktensor.tensor.TensorException;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.AnalysisException;

/** Finds, under Spark's layers of exceptions, the line that tells a person what went wrong. */
final class Failures {
  private Failures() {}

  static String oneLine(Throwable failure) {
    List<Throwable> chain = ExceptionUtils.getThrowableList(failure);
    for (Throwable cause : chain) {
      if (cause instanceof TensorException || cause instanceof InputException) {
        return joinLines(String.valueOf(cause.getMessage()));
      }
      if (cause instanceof AnalysisException analysis) {
        return joinLines(analysis.getSimpleMessage());
      }
    }
    Throwable root = chain.get(chain.size() - 1);
    return joinLines(ExceptionUtils.getMessage(root));
  }

  /** Leaves out the copy of the query that Spark appends to a message. */
  private static String joinLines(String message) {
    return message
        .lines()
        .takeWhile(line -> !line.startsWith("== SQL"))
        .collect(Collectors.joining(" "))
        .strip();
  }
}
