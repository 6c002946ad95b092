package io.sparktensor.internal.encode;

import io.sparktensor.internal.batch.Column;
import io.sparktensor.internal.batch.Columns;
import io.sparktensor.internal.layout.Leaf;
import io.sparktensor.internal.layout.LeafPath;
import io.sparktensor.internal.layout.RecordType;
import io.sparktensor.internal.layout.Step;
import io.sparktensor.internal.layout.TfRecordOptions;
import io.sparktensor.internal.layout.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Plans, and then runs, the copy of each row's leaves into columns. */
final class Staging {
  private final Columns columns;
  private final TfRecordOptions options;
  private final List<Route> routes = new ArrayList<>();

  /** How one of a row's fields, or a part of it, gets into a column. */
  private record Route(int ordinal, Stager stager, Column column) {}

  Staging(Columns columns, TfRecordOptions options) {
    this.columns = columns;
    this.options = options;
  }

  void add(InternalRow row) {
    for (int i = 0; i < routes.size(); i++) {
      Route route = routes.get(i);
      route.stager.add(row, route.ordinal);
    }
  }

  /**
   * Stages rows of a batch a column at a time. Returns false, with the columns uneven, as soon as
   * they have grown by {@code limit} bytes.
   */
  boolean add(ColumnarBatch batch, int from, int count, long limit) {
    long grown = 0;
    for (int i = 0; i < routes.size(); i++) {
      Route route = routes.get(i);
      ColumnarArray values = new ColumnarArray(batch.column(route.ordinal), from, count);
      long start = route.column.byteSize() - grown;
      for (int row = 0; row < count; row++) {
        route.stager.add(values, row);
        grown = route.column.byteSize() - start;
        if (grown >= limit) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * Stages a leaf from now on. Its column has one level of lists for each of the leaf's, or just
   * one if the shape is declared, and is null where the leaf or a struct around it is.
   */
  Column stage(Leaf leaf) {
    int depth = leaf.path().depth();
    boolean shaped = leaf.shape() != null && depth > 0;
    Column column = columns.add(Types.nest(ValueStager.stagedType(leaf), shaped ? 1 : depth));
    register(leaf.path(), new LeafPlan(leaf, column, shaped).from(1, 0), column);
    return column;
  }

  /** Stages whether a struct is there: its column is null where it is not. */
  Column stagePresence(LeafPath struct) {
    Column column = columns.add(DataTypes.BooleanType);
    Stager stager = new ComputedStager(column, (from, index) -> 1, column::addNull);
    for (int i = struct.steps().size() - 1; i > 0; i--) {
      stager = new FieldStager(struct.steps().get(i), stager, column::addNull);
    }
    register(struct, stager, column);
    return column;
  }

  private void register(LeafPath path, Stager stager, Column column) {
    routes.add(new Route(path.steps().get(0).ordinal(), stager, column));
  }

  /** Builds the chain of stagers for one leaf. */
  private final class LeafPlan {
    private final Leaf leaf;
    private final Column column;
    private final @Nullable Shaper shaper;

    LeafPlan(Leaf leaf, Column column, boolean shaped) {
      this.leaf = leaf;
      this.column = column;
      this.shaper =
          shaped ? new Shaper(leaf, column, new ValueStager(leaf, column.getChild(0), null)) : null;
    }

    /** The stager for the path from step {@code index} on, beneath {@code level} arrays. */
    Stager from(int index, int level) {
      List<Step> steps = leaf.path().steps();
      if (index == steps.size()) {
        return new ValueStager(leaf, columnAt(level), onNull(level));
      }
      Step step = steps.get(index);
      Stager next = from(index + 1, level + step.into().levels());

      return switch (step.into()) {
        case FIELD -> new FieldStager(step, next, onNull(level));
        case ELEMENTS -> array(SpecializedGetters::getArray, next, level);
        case MAP_KEYS -> array((from, i) -> from.getMap(i).keyArray(), next, level);
        case MAP_VALUES -> array((from, i) -> from.getMap(i).valueArray(), next, level);
        case DENSE_VECTOR ->
            array(MlArrays.dense(leaf.key(), options.maxRecordBytes()), next, level);
        case DENSE_MATRIX ->
            array(
                MlArrays.matrixRows(leaf.key(), options.maxRecordBytes()),
                array(SpecializedGetters::getArray, next, level + 1),
                level);
        case SPARSE_INDICES -> array(MlArrays::sparseIndices, next, level);
        case SPARSE_VALUES -> array(MlArrays::sparseValues, next, level);
        case SPARSE_SIZE -> new ComputedStager(columnAt(level), MlArrays::size, onNull(level));
      };
    }

    private Stager array(ArrayStager.Source source, Stager elements, int level) {
      if (shaper == null) {
        return new ArrayStager(source, elements, null, columnAt(level)::endList, onNull(level));
      }
      Runnable onEnd = level == 0 ? shaper::endRow : () -> {};
      return new ArrayStager(source, elements, shaper.level(level), onEnd, onNull(level));
    }

    private Column columnAt(int level) {
      Column at = column;
      for (int i = shaper == null ? level : 1; i > 0; i--) {
        at = at.getChild(0);
      }
      return at;
    }

    private @Nullable Runnable onNull(int level) {
      if (level == 0) {
        boolean dense = shaper != null && leaf.recordType() == RecordType.BATCH;
        return dense ? Objects.requireNonNull(shaper)::addNullOverZeros : column::addNull;
      }
      if (options.nullElementsAsZero()) {
        return null;
      }
      return () -> {
        throw EncodeErrors.nullElement(leaf.key());
      };
    }
  }
}
