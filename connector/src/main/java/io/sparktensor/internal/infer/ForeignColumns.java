package io.sparktensor.internal.infer;

import io.sparktensor.internal.layout.Keys;
import io.sparktensor.internal.layout.Shredding;
import io.sparktensor.internal.options.ColumnOptions;
import io.sparktensor.internal.options.Encoding;
import io.sparktensor.internal.options.LeafOptions;
import io.sparktensor.internal.options.ReadSettings;
import io.sparktensor.internal.vector.MlVectors;
import io.sparktensor.internal.vector.Type;
import io.sparktensor.internal.vector.TypeId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;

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
  static Map<String, TypeInFile> of(Survey survey, ReadSettings settings) {
    ForeignColumns found = new ForeignColumns(survey, settings.options().columns());
    for (String key : survey.features.keySet()) {
      found.takeNested(key, survey);
      if (settings.hasMlVectors()) {
        found.takeSparse(key);
      }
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
    if (options.ofKey(key).encoding() == Encoding.SPARSE && features.keySet().containsAll(parts)) {
      String file = Objects.requireNonNull(features.get(parts.get(0))).file();
      parts.forEach(features::remove);
      columns.put(key, new TypeInFile(MlVectors.type(TypeId.ML_VECTOR), file));
    }
  }

  private void addFeature(String key, KeyFacts facts) {
    LeafOptions given = options.ofKey(key);
    Type tensor = facts.tensorType();
    if (tensor != null) {
      columns.put(key, new TypeInFile(tensor, facts.file()));
    } else if (given.encoding() == Encoding.SERIALIZED
        && facts.elementType(key).is(TypeId.STRING)) {
      columns.put(key, new TypeInFile(Type.BINARY, facts.file()));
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
    columns.put(name, new TypeInFile(facts.elementType(name).nest(depth), facts.file()));
  }
}
