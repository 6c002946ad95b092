package io.sparktensor.internal.encode;

import io.sparktensor.internal.batch.Column;
import io.sparktensor.internal.batch.Columns;
import io.sparktensor.internal.layout.Encoding;
import io.sparktensor.internal.layout.Keys;
import io.sparktensor.internal.layout.Leaf;
import io.sparktensor.internal.layout.LeafPath;
import io.sparktensor.internal.layout.RecordLayout;
import io.sparktensor.internal.layout.RecordType;
import io.sparktensor.internal.layout.Scalar;
import io.sparktensor.internal.record.example.Tags;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** Decides, from a layout, what is staged and which parts of a record are written from it. */
final class RecordPlan {
  private final RecordLayout layout;
  private final Staging staging;
  private final Columns derived;
  private final long maxTensorBytes;
  private final MapWriter features = new MapWriter(Tags.FIRST);
  private final MapWriter featureLists = new MapWriter(Tags.SECOND);
  private final List<IntConsumer> derivations = new ArrayList<>();
  private final List<MapKeyCheck.Part> leaves = new ArrayList<>();

  /** By the names of a struct, the columns of the leaves beneath it. */
  private final Map<List<String>, List<Column>> beneath = new HashMap<>();

  private final List<RecordPart> parts;

  /** Columns that are computed from the staged ones, such as tensors, go into {@code derived}. */
  RecordPlan(RecordLayout layout, Staging staging, Columns derived, long maxTensorBytes) {
    this.layout = layout;
    this.staging = staging;
    this.derived = derived;
    this.maxTensorBytes = maxTensorBytes;
    if (layout.recordType() == RecordType.BYTE_ARRAY) {
      Leaf leaf = layout.leaves().iterator().next();
      parts = List.of(new RawWriter(leaf.key(), staging.stage(leaf)));
      return;
    }
    layout.leaves().stream()
        .filter(leaf -> leaf.path().scalar() != Scalar.VOID)
        .forEach(this::addLeaf);
    MapKeyCheck.of(leaves).forEach(keys -> derivations.add(rows -> keys.check()));
    layout.structs().forEach(this::addStruct);
    boolean sequence = layout.recordType() == RecordType.SEQUENCE_EXAMPLE;
    parts = sequence ? List.of(features, featureLists) : List.of(features);
  }

  List<RecordPart> parts() {
    return parts;
  }

  /** Fills the derived columns from the staged rows. */
  void derive(int rows) {
    derived.truncate(0);
    derivations.forEach(derivation -> derivation.accept(rows));
  }

  private void addLeaf(Leaf leaf) {
    Column column = staging.stage(leaf);
    leaves.add(new MapKeyCheck.Part(leaf, column));
    leaf.path()
        .parents()
        .forEach(parent -> beneath.computeIfAbsent(parent, p -> new ArrayList<>()).add(column));
    if (leaf.options().encoding() == Encoding.SERIALIZED) {
      derivations.add(new SerializedCheck(leaf, column, maxTensorBytes)::checkRows);
    }
    switch (leaf.form()) {
      case LIST -> features.add(FeatureWriter.ofValues(leaf.key(), column));
      case STEPS -> featureLists.add(new FeatureListWriter(leaf.key(), column));
      case ROW_LENGTHS -> {
        List<String> keys = leaf.keys();
        features.add(FeatureWriter.ofValues(keys.get(0), column));
        for (int level = 1; level < keys.size(); level++) {
          features.add(FeatureWriter.ofLengths(keys.get(level), column, level));
        }
      }
      case DENSE_TENSOR, RAGGED_TENSOR -> addTensor(leaf, column);
    }
  }

  private void addTensor(Leaf leaf, Column column) {
    TensorMaker tensors = new TensorMaker(leaf, column, maxTensorBytes);
    if (layout.recordType() == RecordType.BATCH) {
      addValidity(leaf.key(), column);
      Column out = addDerived(leaf.key(), DataTypes.BinaryType);
      derivations.add(rows -> out.addBytes(tensors.ofAllRows(rows)));
      return;
    }
    Column out = addDerived(leaf.key(), DataTypes.BinaryType);
    addForEachRow(out, row -> !column.isNullAt(row), row -> out.addBytes(tensors.ofRow(row)));
  }

  private void addStruct(LeafPath struct) {
    Column presence = staging.stagePresence(struct);
    if (layout.recordType() == RecordType.BATCH) {
      addValidity(struct.key(), presence);
      return;
    }
    List<Column> fields = beneath.getOrDefault(struct.names(), List.of());
    Column out = addDerived(Keys.present(struct.key()), DataTypes.BooleanType);
    addForEachRow(
        out, row -> !presence.isNullAt(row) && allNull(fields, row), row -> out.addIntegral(1));
  }

  private static boolean allNull(List<Column> columns, int row) {
    for (int i = 0; i < columns.size(); i++) {
      if (!columns.get(i).isNullAt(row)) {
        return false;
      }
    }
    return true;
  }

  /** Moves a column's nulls into a tensor of their own, which leaves the zeros beneath them. */
  private void addValidity(String key, Column column) {
    Column out = addDerived(Keys.valid(key), DataTypes.BinaryType);
    derivations.add(
        rows -> {
          if (column.hasNull()) {
            out.addBytes(TensorMaker.validity(column));
            column.forgetNulls();
          } else {
            out.addNull();
          }
        });
  }

  private void addForEachRow(Column out, IntPredicate hasValue, IntConsumer addValue) {
    derivations.add(
        rows -> {
          for (int row = 0; row < rows; row++) {
            if (hasValue.test(row)) {
              addValue.accept(row);
            } else {
              out.addNull();
            }
          }
        });
  }

  private Column addDerived(String key, DataType type) {
    Column column = derived.add(type);
    features.add(FeatureWriter.ofValues(key, column));
    return column;
  }
}
