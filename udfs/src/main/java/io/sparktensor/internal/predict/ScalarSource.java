package io.sparktensor.internal.predict;

import io.sparktensor.internal.convert.Appender;
import io.sparktensor.internal.vector.Column;

/** The values that some rows have for one scalar input. */
public interface ScalarSource {
  /**
   * Appends them to an empty column, which is the appender's. It may stop once the column has a
   * null, or more than {@code maxBytes}.
   */
  void addTo(Column column, Appender appender, long maxBytes);
}
