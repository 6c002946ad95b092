package io.sparktensor.internal.encode;

import io.sparktensor.internal.batch.Column;
import io.sparktensor.internal.batch.ColumnView;
import io.sparktensor.internal.columns.TensorEncoder;
import io.sparktensor.internal.layout.Leaf;
import io.sparktensor.internal.layout.Step;
import io.sparktensor.internal.layout.Types;
import io.sparktensor.tensor.DType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.ArrayType;

/**
 * Refuses a map in which rounding has made two keys equal, since an entry would be lost.
 *
 * @param parts the staged leaves of the keys
 * @param level how many arrays are around the map
 */
record MapKeyCheck(String key, int level, List<Part> parts) {
  /** One leaf of a key, and its staged column. */
  record Part(Leaf leaf, Column column) {}

  /** One check for each map that has a rounded leaf in its keys. */
  static Collection<MapKeyCheck> of(List<Part> leaves) {
    Map<List<Step>, MapKeyCheck> maps = new LinkedHashMap<>();
    for (Part part : leaves) {
      List<Step> steps = part.leaf.path().steps();
      for (int i = 0, level = 0; i < steps.size(); level += steps.get(i++).into().levels()) {
        if (steps.get(i).into() == Step.Into.MAP_KEYS && part.leaf.shape() == null) {
          MapKeyCheck fresh = new MapKeyCheck(part.leaf.key(), level, new ArrayList<>());
          maps.computeIfAbsent(steps.subList(0, i), unused -> fresh).parts.add(part);
        }
      }
    }
    maps.values().removeIf(map -> map.parts.stream().noneMatch(part -> mayRound(part.leaf)));
    return maps.values();
  }

  private static boolean mayRound(Leaf leaf) {
    return leaf.isRounded()
        || (leaf.options().dtype() != null && leaf.storedDType().kind() == DType.Kind.FLOAT);
  }

  void check() {
    Column maps = beneath(parts.get(0).column, level);
    for (int map = 0; map < maps.size(); map++) {
      Set<List<Object>> seen = new HashSet<>();
      for (int entry = maps.offset(map); entry < maps.offset(map + 1); entry++) {
        List<Object> stored = new ArrayList<>();
        for (Part part : parts) {
          stored.add(stored(part.leaf, beneath(part.column, level + 1), entry));
        }
        if (!seen.add(stored)) {
          throw EncodeErrors.keysBecomeEqual(key);
        }
      }
    }
  }

  private static Object stored(Leaf leaf, Column column, int index) {
    if (column.dataType() instanceof ArrayType) {
      return IntStream.range(column.offset(index), column.offset(index + 1))
          .mapToObj(element -> stored(leaf, column.getChild(0), element))
          .toList();
    }
    return TensorEncoder.plan(
            Types.nest(column.dataType(), 1),
            leaf.storedDType().kind() == DType.Kind.FLOAT ? leaf.storedDType() : null,
            Integer.MAX_VALUE)
        .toTensor(new ColumnView(column).slice(index, index + 1));
  }

  private static Column beneath(Column column, int levels) {
    return levels == 0 ? column : beneath(column.getChild(0), levels - 1);
  }
}
