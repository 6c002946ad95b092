package io.sparktensor.internal.feature.encoder;

import io.sparktensor.internal.feature.FeatureErrors;
import io.sparktensor.internal.feature.SpecialTokens;
import io.sparktensor.internal.feature.Token;
import io.sparktensor.internal.feature.TokenCounter;
import io.sparktensor.internal.feature.TokenCounts;
import io.sparktensor.internal.feature.Tokenizer;
import io.sparktensor.internal.feature.column.Input;
import io.sparktensor.tensor.TensorException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * One task's counts, as rows for the shuffle. Whenever the tables outgrow their budget the largest
 * is emptied, so a token may come in several rows, and features with few tokens give each once.
 */
final class PartialCounts implements Iterator<InternalRow> {
  /** A feature is its position. A token is its bytes, which Spark groups without reading them. */
  static final StructType SCHEMA =
      new StructType()
          .add("feature", DataTypes.IntegerType, false)
          .add("token", DataTypes.StringType, false)
          .add("count", DataTypes.LongType, false);

  private static final long BUDGET_BYTES = 16 << 20;

  /** One feature to count. With a tokenizer, its input is text. */
  record Counted(String name, Input input, @Nullable Tokenizer tokenizer, SpecialTokens special)
      implements Serializable {}

  private final Iterator<InternalRow> rows;
  private final Tally[] tallies;
  private final UnsafeRowWriter writer = new UnsafeRowWriter(SCHEMA.size());
  private final Token view = new Token(Token.Kind.STRING);
  private long heldBytes;

  private TokenCounts leaving = new TokenCounts();
  private int leavingFeature;
  private int next;

  PartialCounts(Iterator<InternalRow> rows, List<Counted> features) {
    this.rows = rows;
    this.tallies = new Tally[features.size()];
    Arrays.setAll(tallies, i -> new Tally(i, features.get(i)));
  }

  @Override
  public boolean hasNext() {
    if (next == leaving.size()) {
      while (heldBytes <= BUDGET_BYTES && rows.hasNext()) {
        count(rows.next());
      }
      emptyTheLargest();
    }
    return next < leaving.size();
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    leaving.tokens().get(next, view);
    writer.reset();
    writer.write(0, leavingFeature);
    writer.write(1, view.bytes(), view.offset(), view.length());
    writer.write(2, leaving.count(next++));
    return writer.getRow();
  }

  private void count(InternalRow row) {
    for (Tally tally : tallies) {
      try {
        tally.input.forEach(row, tally);
      } catch (TensorException e) {
        throw FeatureErrors.about(tally.name, e);
      }
    }
  }

  private void emptyTheLargest() {
    Tally largest =
        Arrays.stream(tallies)
            .max(Comparator.comparingLong(tally -> tally.counter.counts().footprint()))
            .orElseThrow();
    leaving = largest.counter.counts();
    leavingFeature = largest.feature;
    next = 0;
    heldBytes -= leaving.footprint();
    largest.counter = new TokenCounter();
  }

  private final class Tally implements Input.Visitor {
    private final int feature;
    private final String name;
    private final Input input;
    private final @Nullable Tokenizer tokenizer;
    private final SpecialTokens special;
    private TokenCounter counter = new TokenCounter();

    Tally(int feature, Counted counted) {
      this.feature = feature;
      this.name = counted.name();
      this.input = counted.input().fresh();
      this.tokenizer = counted.tokenizer() == null ? null : counted.tokenizer().fresh();
      this.special = counted.special();
    }

    @Override
    public void visit(SpecializedGetters values, int i) {
      if (tokenizer == null) {
        add(input.token(values, i));
        return;
      }
      tokenizer.read(input.token(values, i));
      while (tokenizer.next()) {
        add(tokenizer.token());
      }
    }

    private void add(Token token) {
      if (!special.reserves(token) && counter.add(token)) {
        heldBytes += TokenCounts.footprint(1, token.length());
      }
    }
  }
}
