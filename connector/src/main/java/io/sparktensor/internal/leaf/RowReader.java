package io.sparktensor.internal.leaf;

import io.sparktensor.internal.layout.LeafPath;
import io.sparktensor.internal.layout.Shredding;
import io.sparktensor.internal.layout.Step;
import io.sparktensor.internal.vector.Column;
import io.sparktensor.internal.vector.Rules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Puts the wanted columns together from the leaves of records of one layout. */
public final class RowReader {
  private final LeafSource source;
  private final Rules rules;
  private final Node[] nodes;
  private final Set<List<Step>> structSteps = new HashSet<>();
  private final Map<List<Step>, List<LeafPath>> leavesByAnchor = new HashMap<>();

  /** A column or a field, above any array. */
  public interface Node {
    /** Appends the record's rows, of which the first gets this index. */
    void read(int index, int rows);
  }

  public RowReader(ReadRequest request, LeafSource source, List<Column> columns) {
    this.source = source;
    this.rules = request.settings().rules();
    Shredding parts = Shredding.of(request.wanted(), source::encodingOf);
    parts.structs().forEach(struct -> structSteps.add(struct.steps()));
    for (LeafPath leaf : parts.leaves()) {
      List<Step> anchor =
          leaf.steps().stream().takeWhile(step -> step.into() == Step.Into.FIELD).toList();
      leavesByAnchor.computeIfAbsent(anchor, steps -> new ArrayList<>()).add(leaf);
    }
    List<String> names = request.wanted().names();
    nodes = new Node[names.size()];
    for (int i = 0; i < nodes.length; i++) {
      nodes[i] =
          request.settings().isCorruptColumn(names.get(i))
              ? new ValueNode(columns.get(i), List.of())
              : node(List.of(Step.field(i)), names.get(i), columns.get(i));
    }
  }

  private Node node(List<Step> steps, String key, Column column) {
    if (structSteps.contains(steps)) {
      List<String> names = column.type().names();
      Node[] children = new Node[names.size()];
      for (int i = 0; i < children.length; i++) {
        List<Step> deeper = new ArrayList<>(steps);
        deeper.add(Step.field(i));
        children[i] = node(deeper, key + "/" + names.get(i), column.getChild(i));
      }
      return new StructNode(column, children, source.presenceOf(key));
    }
    List<LeafReader> readers =
        Objects.requireNonNull(leavesByAnchor.get(steps)).stream()
            .map(leaf -> source.readerOf(new Target(leaf, steps.size(), column, rules)))
            .toList();
    Node general = new ValueNode(column, readers);
    return column.type().innermost().children().isEmpty()
        ? readers.get(0).shortcut(column, general)
        : general;
  }

  /** One for each wanted column. */
  public List<Node> nodes() {
    return List.of(nodes);
  }

  /** Appends the rows of the current record to columns that hold {@code index} rows. */
  public void read(int index, int rows) {
    for (Node node : nodes) {
      node.read(index, rows);
    }
  }
}
