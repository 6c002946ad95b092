package io.sparktensor.internal.source;

import io.sparktensor.internal.spark.SparkCompat;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.Predicate$;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection$;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** The filter and the projection between a scan and a write. Each task has its own copy. */
final class ScanQuery implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ArrayList<Attribute> input;
  private final @Nullable Expression condition;
  private final ArrayList<Expression> columns;

  /** For each column, the scan's that it passes on, or -1. */
  private final int[] sources;

  private transient @Nullable BasePredicate predicate;
  private transient @Nullable UnsafeProjection computed;
  private transient @Nullable UnsafeProjection all;

  ScanQuery(List<Attribute> input, @Nullable Expression condition, List<Expression> columns) {
    this.input = new ArrayList<>(input);
    this.condition = condition == null ? null : nullChecksFirst(condition);
    this.columns = new ArrayList<>(columns);
    List<ExprId> ids = input.stream().map(Attribute::exprId).toList();
    this.sources =
        columns.stream()
            .map(column -> column instanceof Alias alias ? alias.child() : column)
            .mapToInt(
                column -> column instanceof Attribute passed ? ids.indexOf(passed.exprId()) : -1)
            .toArray();
  }

  /** Spark's generated filter guards each condition by the null checks, wherever they stand. */
  private static Expression nullChecksFirst(Expression condition) {
    return conjuncts(condition)
        .sorted(
            Comparator.comparing(
                part -> !(part instanceof IsNotNull check && check.child() instanceof Attribute)))
        .reduce(And::new)
        .orElseThrow();
  }

  private static Stream<Expression> conjuncts(Expression condition) {
    return condition instanceof And and
        ? Stream.concat(conjuncts(and.left()), conjuncts(and.right()))
        : Stream.of(condition);
  }

  /** Whether a column stays a column, and the rest can be evaluated anywhere, and again. */
  boolean isWorthwhile() {
    return IntStream.of(sources).anyMatch(source -> source >= 0)
        && Stream.concat(columns.stream(), Stream.ofNullable(condition))
            .allMatch(
                part ->
                    part.deterministic() && !part.exists(inner -> inner instanceof PlanExpression));
  }

  int source(int column) {
    return sources[column];
  }

  /** The indices of the rows that pass the filter. */
  int[] select(ColumnarBatch batch) {
    int[] rows = new int[batch.numRows()];
    int count = 0;
    for (int row = 0; row < rows.length; row++) {
      rows[count] = row;
      count += condition == null || keeps(batch.getRow(row)) ? 1 : 0;
    }
    return count == rows.length ? rows : Arrays.copyOf(rows, count);
  }

  boolean keeps(InternalRow row) {
    if (predicate == null && condition != null) {
      predicate =
          (BasePredicate)
              SparkCompat.invoke(Predicate$.MODULE$, "create", condition, SparkCompat.seq(input));
      predicate.initialize(TaskContext.getPartitionId());
    }
    return predicate == null || predicate.eval(row);
  }

  /** The columns that are not passed on. */
  InternalRow computed(InternalRow row) {
    if (computed == null) {
      computed =
          project(
              IntStream.range(0, sources.length)
                  .filter(i -> sources[i] < 0)
                  .mapToObj(columns::get)
                  .toList());
    }
    return computed.apply(row);
  }

  InternalRow all(InternalRow row) {
    if (all == null) {
      all = project(columns);
    }
    return all.apply(row);
  }

  private UnsafeProjection project(List<Expression> expressions) {
    UnsafeProjection projection =
        (UnsafeProjection)
            SparkCompat.invoke(
                UnsafeProjection$.MODULE$,
                "create",
                SparkCompat.seq(expressions),
                SparkCompat.seq(input));
    projection.initialize(TaskContext.getPartitionId());
    return projection;
  }

  @Override
  public String toString() {
    return columns + (condition == null ? "" : ", where " + condition);
  }
}
