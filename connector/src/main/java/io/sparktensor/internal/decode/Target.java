package io.sparktensor.internal.decode;

import io.sparktensor.internal.batch.Column;
import io.sparktensor.internal.batch.ColumnView;
import io.sparktensor.internal.columns.MlValues;
import io.sparktensor.internal.layout.Leaf;
import io.sparktensor.internal.layout.LeafPath;
import io.sparktensor.internal.layout.Step;
import io.sparktensor.internal.record.example.Feature;
import io.sparktensor.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/**
 * Where one leaf goes in the output: a list column for each level of arrays, then its values.
 * Leaves beneath one array share its column; the first sets each length and the others must agree.
 */
final class Target {
  final LeafPath path;
  final String key;
  final int depth;

  /** Null in an outline. */
  private final @Nullable ValueSink values;

  private final Column[] lists;

  /** For each level, the index of the next list. */
  private final int[] next;

  /** The columns of map keys on the way, which must have no nulls. */
  private final List<Column> mapKeys = new ArrayList<>();

  private @Nullable Column vector;

  /** For each step of the path from the anchor on, the column that it leads to. */
  private final Map<Integer, Column> reachedBy = new HashMap<>();

  /** The index of the current row's first list at the innermost level. */
  private int firstInnermost;

  /** Follows the path from step {@code firstStep}, at which {@code anchor} is. */
  Target(LeafPath path, int firstStep, Column anchor, long[] scratch) {
    this.path = path;
    this.key = path.key();
    this.depth = path.depth();
    this.lists = new Column[depth];
    this.next = new int[depth];
    Column at = anchor;
    int level = 0;
    reachedBy.put(firstStep - 1, anchor);
    for (int index = firstStep; index < path.steps().size(); index++) {
      Step step = path.steps().get(index);
      Column reached = enter(at, step);
      if (step.into().levels() > 0) {
        lists[level++] = reached;
        reached = reached.getChild(0);
      }
      at =
          switch (step.into()) {
            case MAP_KEYS -> reached.getChild(0);
            case MAP_VALUES -> reached.getChild(1);
            default -> reached;
          };
      if (step.into() == Step.Into.MAP_KEYS) {
        mapKeys.add(at);
      }
      reachedBy.put(index, at);
    }
    this.values = new ValueSink(key, at, scratch);
  }

  private Target(LeafPath path, int depth, Column[] lists) {
    this.path = path;
    this.key = path.key();
    this.depth = depth;
    this.lists = lists;
    this.next = new int[lists.length];
    this.values = null;
  }

  /**
   * A target for a leaf that is not wanted, and shares this one's outer arrays. It takes their
   * lengths, and drops the rest.
   */
  Target outline(Leaf other, int sharedLevels) {
    return new Target(other.path(), other.depth(), Arrays.copyOf(lists, sharedLevels));
  }

  /** The column of one of the path's names, if that is the anchor or lies beneath it. */
  @Nullable Column columnOf(int name) {
    return reachedBy.get(path.stepOf(name));
  }

  void wasWrittenAs(DataType type) {
    if (values != null) {
      values.wereWrittenAs(type);
    }
  }

  void addValues(Feature feature) {
    if (values != null) {
      values.add(feature);
    }
  }

  void addValues(Tensor tensor, int from, int to) {
    if (values != null) {
      values.add(tensor, from, to);
    }
  }

  void addNullValue() {
    if (values != null) {
      values.addNull();
    }
  }

  private Column enter(Column at, Step step) {
    return switch (step.into()) {
      case FIELD -> at.getChild(step.ordinal());
      case ELEMENTS, MAP_KEYS, MAP_VALUES -> at;
      case SPARSE_SIZE -> at.getChild(MlValues.VECTOR_SIZE);
      case SPARSE_INDICES -> at.getChild(MlValues.VECTOR_INDICES);
      case SPARSE_VALUES, DENSE_VECTOR -> {
        vector = at;
        yield at.getChild(MlValues.VECTOR_VALUES);
      }
      case DENSE_MATRIX -> throw new IllegalStateException("Matrices are refused at planning");
    };
  }

  /** Starts on the row at {@code index}. */
  void begin(int index) {
    int first = index;
    for (int level = 0; level < lists.length; level++) {
      next[level] = first;
      firstInnermost = first;
      first = lists[level].offset(first);
    }
  }

  /** Adds the next list of a level. The levels can be given in any order. */
  void addList(int level, int length) {
    if (level >= lists.length) {
      return;
    }
    Column list = lists[level];
    int index = next[level]++;
    if (index < list.size()) {
      if (list.length(index) != length) {
        throw DecodeErrors.unevenFields(key, length, list.length(index));
      }
      return;
    }
    list.addList(length);
    if (vector != null && level == depth - 1) {
      boolean dense = path.lastStep() == Step.Into.DENSE_VECTOR;
      vector.getChild(MlValues.TYPE).addIntegral(dense ? MlValues.DENSE : MlValues.SPARSE);
    }
  }

  /** Adds the next list of a level as a null, unless another leaf has added it as empty. */
  void addNullList(int level) {
    boolean isNew = level < lists.length && next[level] == lists[level].size();
    addList(level, 0);
    if (isNew) {
      lists[level].markLastNull();
    }
  }

  /** Once the row is filled in, refuses a map or a vector that lacks a part. */
  void checkComplete() {
    for (int i = 0; i < mapKeys.size(); i++) {
      if (mapKeys.get(i).hasNull()) {
        throw DecodeErrors.incomplete(key, "a map needs a key for each value");
      }
    }
    if (values != null
        && path.lastStep() == Step.Into.MAP_KEYS
        && path.element() instanceof DecimalType) {
      checkDistinct(lists[depth - 1], mapKeys.get(mapKeys.size() - 1));
    }
    if (vector == null) {
      return;
    }
    Column stored = vector.getChild(MlValues.VECTOR_VALUES);
    Column indices = vector.getChild(MlValues.VECTOR_INDICES);
    boolean sparse = path.lastStep() == Step.Into.SPARSE_VALUES;
    if (stored.hasNull()
        || stored.getChild(0).hasNull()
        || (sparse && (vector.getChild(MlValues.VECTOR_SIZE).hasNull() || indices.hasNull()))
        || (sparse && indices.getChild(0).size() != stored.getChild(0).size())) {
      throw DecodeErrors.incomplete(
          key, "a vector needs values, and if it is sparse, a size and an index for each");
    }
  }

  /** A decimal rounds to its scale, which can make one key of two. */
  private void checkDistinct(Column maps, Column keys) {
    DecimalType type = (DecimalType) path.element();
    ColumnView view = new ColumnView(keys);
    for (int map = firstInnermost; map < maps.size(); map++) {
      Set<Object> seen = new HashSet<>();
      for (int entry = maps.offset(map); entry < maps.offset(map + 1); entry++) {
        if (!seen.add(view.getDecimal(entry, type.precision(), type.scale()))) {
          throw DecodeErrors.keysBecomeEqual(key, type);
        }
      }
    }
  }
}
