package io.sparktensor.internal.decode;

import io.sparktensor.internal.batch.Column;
import io.sparktensor.internal.layout.LeafPath;
import io.sparktensor.internal.layout.RecordLayout;
import io.sparktensor.internal.layout.RecordType;
import io.sparktensor.internal.layout.Shredding;
import io.sparktensor.internal.layout.Step;
import io.sparktensor.internal.record.example.Envelope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads the wanted columns from records of one layout. */
final class RowReader {
  private final @Nullable String layoutJson;
  private final FileLayout file;
  private final CurrentRecord record;
  private final boolean readsLists;
  private final Node[] nodes;
  private final Set<List<Step>> structSteps = new HashSet<>();
  private final Map<List<Step>, List<LeafPath>> leavesByAnchor = new HashMap<>();

  /** A column or a field, above any array. */
  interface Node {
    /** Appends the value of the row at {@code index}, and returns false if that is null. */
    boolean read(int index);
  }

  /** With no JSON, the records are as the options describe them. */
  RowReader(ReadRequest request, @Nullable String layoutJson, Column[] columns) {
    this.layoutJson = layoutJson;
    this.file =
        layoutJson == null
            ? new ForeignLayout(request)
            : new OwnLayout(request, RecordLayout.fromJson(layoutJson));
    this.record = file.record();
    this.readsLists = layoutJson != null || request.options().recordType() != RecordType.EXAMPLE;

    Shredding parts = Shredding.of(request.wanted(), file::encodingOf);
    parts.structs().forEach(struct -> structSteps.add(struct.steps()));
    for (LeafPath leaf : parts.leaves()) {
      List<Step> anchor =
          leaf.steps().stream().takeWhile(step -> step.into() == Step.Into.FIELD).toList();
      leavesByAnchor.computeIfAbsent(anchor, steps -> new ArrayList<>()).add(leaf);
    }
    StructField[] fields = request.wanted().fields();
    nodes = new Node[fields.length];
    for (int i = 0; i < nodes.length; i++) {
      List<Step> steps = List.of(new Step(Step.Into.FIELD, i, fields.length));
      nodes[i] =
          request.settings().isCorruptColumn(fields[i])
              ? new ValueNode(columns[i], List.of())
              : node(steps, fields[i].name(), columns[i]);
    }
  }

  private Node node(List<Step> steps, String key, Column column) {
    if (structSteps.contains(steps)) {
      StructField[] fields = ((StructType) column.dataType()).fields();
      Node[] children = new Node[fields.length];
      for (int i = 0; i < children.length; i++) {
        List<Step> deeper = new ArrayList<>(steps);
        deeper.add(new Step(Step.Into.FIELD, i, fields.length));
        children[i] = node(deeper, key + "/" + fields[i].name(), column.getChild(i));
      }
      return new StructNode(column, children, file.presenceOf(key));
    }
    List<LeafReader> readers =
        Objects.requireNonNull(leavesByAnchor.get(steps)).stream()
            .map(leaf -> file.readerOf(new Target(leaf, steps.size(), column, record.longs)))
            .toList();
    return ScalarNode.orGeneral(column, readers, record.context);
  }

  @Nullable String layoutJson() {
    return layoutJson;
  }

  boolean isBatch() {
    return file.isBatch();
  }

  /**
   * Appends a record's {@code count} rows to columns that hold {@code firstIndex} rows. Returns
   * false, and appends nothing, if a wanted key shows that the layout is not this record's.
   */
  boolean read(Envelope envelope, int firstIndex, int count) {
    if (nodes.length == 0) {
      return true;
    }
    envelope.index(record.context, readsLists ? record.lists : null);
    if (!isBatch() && record.hasStrangeKey()) {
      return false;
    }
    record.rowCount = count;
    for (int row = 0; row < count; row++) {
      record.row = row;
      for (Node node : nodes) {
        node.read(firstIndex + row);
      }
    }
    return true;
  }
}
