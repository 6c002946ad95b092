package io.sparktensor.internal.feature.column;

import io.sparktensor.internal.feature.FeatureErrors;
import io.sparktensor.internal.feature.Indexer;
import io.sparktensor.internal.feature.Tokenizer;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a text by the indices of its tokens.
 *
 * @param length what each row is cut to, or padded to with 0
 */
public record TextEncoder(
    Input input, Tokenizer tokenizer, Indexer indexer, @Nullable Long length, long maxBytes)
    implements ColumnEncoder {

  public TextEncoder {
    if (length != null) {
      FeatureErrors.checkSize(length * Long.BYTES, maxBytes);
    }
  }

  @Override
  public List<Input> inputs() {
    return List.of(input);
  }

  @Override
  public DataType resultType() {
    return DataTypes.createArrayType(DataTypes.LongType, false);
  }

  @Override
  public Object encode(InternalRow row) {
    long count = tokenizer.read(input.token(row, input.ordinal()));
    long size = length == null ? count : length;
    FeatureErrors.checkSize(size * Long.BYTES, maxBytes);
    UnsafeArrayData indices = UnsafeArrayData.createFreshArray((int) size, Long.BYTES);
    for (int i = 0; i < size && tokenizer.next(); i++) {
      indices.setLong(i, indexer.indexOf(tokenizer.token()));
    }
    return indices;
  }

  @Override
  public ColumnEncoder fresh() {
    return new TextEncoder(input.fresh(), tokenizer.fresh(), indexer, length, maxBytes);
  }
}
