package io.sparktensor.internal.vector;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.util.ValueVectorUtility;

/** Arrow's own judgement of our columns. */
public final class ValidVectors {
  private ValidVectors() {}

  public static void check(List<Column> columns, int rows) {
    for (Column column : columns) {
      FieldVector vector = column.vector();
      ValueVectorUtility.validateFull(vector);
      assertThat(vector.getValueCount()).isEqualTo(rows);
      assertThat(vector.getNullCount()).isEqualTo(column.nullCount());
    }
  }
}
