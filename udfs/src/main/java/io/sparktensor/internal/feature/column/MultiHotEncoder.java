package io.sparktensor.internal.feature.column;

import io.sparktensor.internal.feature.FeatureErrors;
import io.sparktensor.internal.feature.Indexer;
import io.sparktensor.internal.feature.Token;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * Marks or counts the indices of one token, or of a flat array. The result has no place for a NULL
 * among them, so it is NULL as a whole.
 */
public final class MultiHotEncoder implements ColumnEncoder {
  private static final long serialVersionUID = 1L;

  private final Input input;
  private final Indexer indexer;
  private final int size;
  private final boolean counts;

  private MultiHotEncoder(Input input, Indexer indexer, int size, boolean counts) {
    this.input = input;
    this.indexer = indexer;
    this.size = size;
    this.counts = counts;
  }

  /** Returns an encoder of tokens, to which the indexer gives indices below {@code size}. */
  public static MultiHotEncoder ofTokens(
      Input input, Indexer indexer, int size, boolean counts, long maxBytes) {
    FeatureErrors.checkSize((long) size * Float.BYTES, maxBytes);
    return new MultiHotEncoder(input, indexer, size, counts);
  }

  /** Returns an encoder of integers that are indices already. */
  public static MultiHotEncoder ofIndices(Input input, long size, boolean counts, long maxBytes) {
    FeatureErrors.checkRange("num_tokens", size, 1, Integer.MAX_VALUE);
    return ofTokens(input, new Checked((int) size), (int) size, counts, maxBytes);
  }

  private record Checked(int size) implements Indexer {
    @Override
    public long indexOf(Token token) {
      if (token.number() < 0 || token.number() >= size) {
        throw FeatureErrors.indexOutOfRange(token.number(), size);
      }
      return token.number();
    }

    @Override
    public boolean mayFail() {
      return true;
    }
  }

  @Override
  public List<Input> inputs() {
    return List.of(input);
  }

  @Override
  public DataType resultType() {
    return DataTypes.createArrayType(DataTypes.FloatType, false);
  }

  @Override
  public boolean givesNull() {
    return input.depth() > 0 && !input.hasDefault();
  }

  @Override
  public @Nullable Object encode(InternalRow row) {
    UnsafeArrayData result = UnsafeArrayData.createFreshArray(size, Float.BYTES);
    if (input.depth() == 0) {
      mark(input.token(row, input.ordinal()), result);
      return result;
    }
    ArrayData tokens = input.array(row, input.ordinal());
    for (int i = 0; i < tokens.numElements(); i++) {
      if (input.isMissing(tokens, i)) {
        return null;
      }
      mark(input.token(tokens, i), result);
    }
    return result;
  }

  private void mark(Token token, UnsafeArrayData result) {
    long index = indexer.indexOf(token);
    if (index != Indexer.NONE) {
      result.setFloat((int) index, counts ? result.getFloat((int) index) + 1 : 1);
    }
  }

  @Override
  public ColumnEncoder fresh() {
    return new MultiHotEncoder(input.fresh(), indexer, size, counts);
  }
}
