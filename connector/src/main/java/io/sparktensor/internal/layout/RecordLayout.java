package io.sparktensor.internal.layout;

import io.sparktensor.internal.columns.SparkTypes;
import io.sparktensor.internal.record.example.EmbeddedSchema;
import java.io.Serializable;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** How the rows of one schema lie in records. */
public final class RecordLayout implements Serializable {
  private static final long serialVersionUID = 1L;

  private final RecordType recordType;
  private final StructType schema;
  private final Shredding parts;
  private final LinkedHashMap<String, Leaf> leaves = new LinkedHashMap<>();

  RecordLayout(
      StructType schema,
      RecordType recordType,
      Function<LeafPath, Encoding> encodingOf,
      Function<LeafPath, LeafOptions> optionsOf) {
    this.schema = schema;
    this.recordType = recordType;
    this.parts = Shredding.of(schema, encodingOf);
    for (LeafPath path : parts.leaves()) {
      if (leaves.put(path.key(), new Leaf(path, optionsOf.apply(path), recordType)) != null) {
        throw LayoutErrors.keysCollide(path.key());
      }
    }
  }

  /** Plans how rows are written, and refuses options and types that would not work. */
  public static RecordLayout forWriting(StructType schema, TfRecordOptions options) {
    RecordType recordType = Objects.requireNonNullElse(options.recordType(), RecordType.EXAMPLE);
    ColumnOptions columns = options.columns();
    RecordLayout layout =
        new RecordLayout(
            schema,
            recordType,
            path -> columns.encodingOf(path, recordType),
            path -> columns.of(path, recordType));
    columns.checkAllApply(layout);
    LayoutChecks.check(layout);
    LayoutChecks.checkWritable(layout, options);
    return layout;
  }

  /** Refuses declared shapes, and a schema, that no record or tensor has room for. */
  public void checkSizes(TfRecordOptions options, long maxTensorBytes) {
    LayoutChecks.checkSizes(this, options.maxRecordBytes(), maxTensorBytes);
    if (options.embedSchema()) {
      new EmbeddedSchema(toJson(), 0).toField();
    }
  }

  /** Parses and checks a layout that was embedded in a record. */
  public static RecordLayout fromJson(String json) {
    return LayoutJson.parse(json);
  }

  public String toJson() {
    return LayoutJson.write(this);
  }

  public RecordType recordType() {
    return recordType;
  }

  /** The schema of the rows that are written. */
  public StructType schema() {
    return schema;
  }

  /** The leaves, in the order of the schema. */
  public Collection<Leaf> leaves() {
    return Collections.unmodifiableCollection(leaves.values());
  }

  public @Nullable Leaf leaf(String key) {
    return leaves.get(key);
  }

  /** Every key that a record of this layout can have. */
  public Set<String> keys() {
    Set<String> keys = new HashSet<>();
    leaves.values().forEach(leaf -> keys.addAll(leaf.keys()));
    structs()
        .forEach(
            struct -> keys.addAll(List.of(Keys.present(struct.key()), Keys.valid(struct.key()))));
    return keys;
  }

  /** The structs that may be null, outermost first. */
  public List<LeafPath> structs() {
    return parts.structs();
  }

  /** The schema that the rows come back with. */
  public StructType readSchema() {
    return Types.replaceFields(schema, this::readType);
  }

  private @Nullable DataType readType(String key, int levelsAbove, DataType written) {
    Leaf leaf = leaves.get(key);
    DataType innermost = SparkTypes.innermost(written);
    boolean vector = MlTypes.isVector(innermost);
    boolean absent = innermost.equals(MlTypes.ABSENT_VECTOR);
    if (leaf == null) {
      return !vector
          ? null
          : absent ? Types.nest(sparseParts(key), SparkTypes.depth(written)) : written;
    }
    boolean intact = leaf.readType() instanceof DoubleType && leaf.depth() == leaf.path().depth();
    return vector && intact && !absent
        ? written
        : Types.nest(leaf.readType(), leaf.depth() - levelsAbove);
  }

  private StructType sparseParts(String key) {
    DataType values = Objects.requireNonNull(leaves.get(key + "/values")).readType();
    return new StructType()
        .add("indices", Types.nest(DataTypes.IntegerType, 1))
        .add("values", Types.nest(values, 1))
        .add("size", DataTypes.IntegerType);
  }
}
