package io.sparktensor.internal.infer;

import io.sparktensor.internal.layout.ColumnOptions;
import io.sparktensor.internal.layout.Encoding;
import io.sparktensor.internal.layout.Keys;
import io.sparktensor.internal.layout.LeafOptions;
import io.sparktensor.internal.layout.MlTypes;
import io.sparktensor.internal.layout.Shredding;
import io.sparktensor.internal.layout.Types;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;

/** Makes columns of the keys that were seen in files with no embedded schema. */
final class ForeignColumns {
  private final ColumnOptions options;
  private final TreeMap<String, KeyFacts> features;
  private final TreeMap<String, TypeInFile> columns = new TreeMap<>();

  private ForeignColumns(Survey survey, ColumnOptions options) {
    this.options = options;
    this.features = new TreeMap<>(survey.features);
  }

  /**
   * The columns, sorted by name. Where a key never has a kind, the values have the type of NULL.
   */
  static Map<String, TypeInFile> of(Survey survey, ColumnOptions options) {
    ForeignColumns found = new ForeignColumns(survey, options);
    for (String key : survey.features.keySet()) {
      found.takeNested(key, survey);
      found.takeSparse(key);
    }
    found.features.forEach(found::addFeature);
    survey.featureLists.forEach(found::addFeatureList);
    return found.columns;
  }

  /** TensorFlow Datasets' flat values and row lengths are one column. */
  private void takeNested(String valuesKey, Survey survey) {
    if (!valuesKey.endsWith(Keys.FLAT_VALUES)) {
      return;
    }
    String key = valuesKey.substring(0, valuesKey.length() - Keys.FLAT_VALUES.length());
    List<String> lengths =
        IntStream.range(0, Shredding.MAX_NESTING / 2)
            .mapToObj(level -> Keys.rowLengths(key, level))
            .takeWhile(name -> features.containsKey(name) && features.get(name).canBeIntegers())
            .toList();
    if (!lengths.isEmpty()
        && !survey.features.containsKey(key)
        && !survey.featureLists.containsKey(key)) {
      lengths.forEach(features::remove);
      KeyFacts values = Objects.requireNonNull(features.remove(valuesKey));
      add(key, values, lengths.size() + (values.holdsVectors() ? 2 : 1));
    }
  }

  private void takeSparse(String sizeKey) {
    String key = sizeKey.substring(0, Math.max(0, sizeKey.lastIndexOf('/')));
    List<String> parts = List.of(key + "/indices", key + "/values", key + "/size");
    if (options.ofKey(key).encoding() == Encoding.SPARSE
        && features.keySet().containsAll(parts)
        && MlTypes.vector() != null) {
      String file = Objects.requireNonNull(features.get(parts.get(0))).file();
      parts.forEach(features::remove);
      columns.put(key, new TypeInFile(Objects.requireNonNull(MlTypes.vector()), file));
    }
  }

  private void addFeature(String key, KeyFacts facts) {
    LeafOptions given = options.ofKey(key);
    DataType tensor = facts.tensorType();
    if (tensor != null) {
      columns.put(key, new TypeInFile(tensor, facts.file()));
    } else if (given.encoding() == Encoding.SERIALIZED
        && facts.elementType(key) instanceof StringType) {
      columns.put(key, new TypeInFile(DataTypes.BinaryType, facts.file()));
    } else if (given.shape() != null && given.encoding() != Encoding.SERIALIZED) {
      add(key, facts, given.shape().size());
    } else {
      add(key, facts, facts.isSingle() ? 0 : 1);
    }
  }

  private void addFeatureList(String key, KeyFacts facts) {
    boolean flat = options.ofKey(key).encoding() == Encoding.SEQUENCE && facts.isSingle();
    String name = columns.containsKey(key) ? key + Keys.SEQUENCE : key;
    if (columns.containsKey(name)) {
      throw InferErrors.nameTaken(key, name, facts.file());
    }
    add(name, facts, flat ? 1 : 2);
  }

  private void add(String name, KeyFacts facts, int depth) {
    columns.put(name, new TypeInFile(Types.nest(facts.elementType(name), depth), facts.file()));
  }
}
