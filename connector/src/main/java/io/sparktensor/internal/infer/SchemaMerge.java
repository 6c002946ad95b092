package io.sparktensor.internal.infer;

import io.sparktensor.internal.columns.SparkTypes;
import io.sparktensor.internal.decode.ReadSettings;
import io.sparktensor.internal.io.RecordScan;
import io.sparktensor.internal.layout.Keys;
import io.sparktensor.internal.layout.MlTypes;
import io.sparktensor.internal.layout.RecordLayout;
import io.sparktensor.internal.layout.Types;
import io.sparktensor.internal.record.example.Envelope;
import io.sparktensor.tensor.TensorException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Makes one schema of a survey: the embedded columns in their order, then the inferred ones. */
final class SchemaMerge {
  private SchemaMerge() {}

  static StructType of(Survey survey, ReadSettings settings) {
    if (!survey.hasRecords()) {
      throw InferErrors.noRecords();
    }
    List<TypeInFile> embedded = new ArrayList<>();
    survey.layouts.forEach(
        (json, file) -> embedded.add(new TypeInFile(readSchema(json, file), file)));
    if (survey.foreignFile == null) {
      return mergeAll(embedded, settings);
    }
    if (embedded.isEmpty() && !hasAnyKind(survey)) {
      throw RecordScan.locate(survey.foreignFile, 0, Envelope.noFeature().getMessage());
    }
    Map<String, TypeInFile> foreign = ForeignColumns.of(survey, settings.options().columns());
    List<StructField> fields = new ArrayList<>();
    if (!embedded.isEmpty()) {
      TypeInFile own = embedded.get(0).as(mergeAll(embedded, settings));
      fields.addAll(List.of(absorb(own, foreign, settings).fields()));
    }
    foreign.forEach((name, column) -> fields.add(Types.field(name, withoutVoid(column.type()))));
    return new StructType(fields.toArray(StructField[]::new));
  }

  private static StructType readSchema(String json, String file) {
    try {
      return RecordLayout.fromJson(json).readSchema();
    } catch (TensorException e) {
      throw RecordScan.locate(file, 0, e.getMessage());
    }
  }

  private static StructType mergeAll(List<TypeInFile> schemas, ReadSettings settings) {
    TypeInFile merged = schemas.get(0);
    for (int i = 1; i < schemas.size(); i++) {
      try {
        merged = TypeMerge.merge("", merged, schemas.get(i), settings::fold);
      } catch (TensorException e) {
        // The merged schema has many sources: find one that is itself at odds with this file.
        for (TypeInFile earlier : schemas.subList(0, i)) {
          TypeMerge.merge("", earlier, schemas.get(i), settings::fold);
        }
        throw e;
      }
    }
    return (StructType) merged.type();
  }

  /**
   * Records that are all empty are valid; content with no kind anywhere points to another message.
   */
  private static boolean hasAnyKind(Survey survey) {
    return (survey.features.isEmpty() && !survey.hasOtherContent)
        || !survey.featureLists.isEmpty()
        || survey.features.values().stream().anyMatch(KeyFacts::hasKind);
  }

  /** Takes out of {@code foreign} the keys that embedded columns have too, and widens those. */
  private static StructType absorb(
      TypeInFile own, Map<String, TypeInFile> foreign, ReadSettings settings) {
    Map<String, String> spellings = new HashMap<>();
    foreign.keySet().forEach(key -> spellings.put(settings.fold(key), key));
    UnaryOperator<String> spelt = key -> spellings.getOrDefault(settings.fold(key), key);
    return Types.replaceFields(
        (StructType) own.type(),
        (key, levelsAbove, type) -> {
          foreign.remove(spelt.apply(Keys.present(key)));
          TypeInFile other = foreign.remove(spelt.apply(key));
          return other == null ? null : widen(key, levelsAbove, own.as(type), other);
        });
  }

  /** Merges an embedded field, beneath some arrays, with all that was inferred for its key. */
  private static DataType widen(String key, int levelsAbove, TypeInFile own, TypeInFile inferred) {
    DataType ownElement = SparkTypes.innermost(own.type());
    int ownDepth = SparkTypes.depth(own.type());
    DataType element = SparkTypes.innermost(inferred.type());
    int depth = SparkTypes.depth(inferred.type()) - levelsAbove;
    if (element instanceof NullType || TypeMerge.isWrittenAs(ownElement, element)) {
      element = ownElement;
    }
    if (MlTypes.isVector(element)) {
      return own.type();
    }
    // One list may be a scalar, a flat array or a declared shape. Several values make an array.
    depth = depth <= 1 ? Math.max(depth, ownDepth) : depth;
    TypeInFile widened =
        depth == 1 && levelsAbove + ownDepth == 0 ? own.as(Types.nest(own.type(), 1)) : own;
    return TypeMerge.merge(key, widened, inferred.as(Types.nest(element, depth)), name -> name)
        .type();
  }

  private static DataType withoutVoid(DataType type) {
    return SparkTypes.innermost(type) instanceof NullType
        ? Types.nest(DataTypes.StringType, SparkTypes.depth(type))
        : type;
  }
}
