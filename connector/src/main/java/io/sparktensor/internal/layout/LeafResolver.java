package io.sparktensor.internal.layout;

import io.sparktensor.internal.options.ColumnOptions;
import io.sparktensor.internal.options.Encoding;
import io.sparktensor.internal.options.LeafOptions;
import io.sparktensor.internal.options.RecordType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Decides the options of each leaf.
 *
 * @param inherited by key, what columns have brought along; an option that is given wins
 */
public record LeafResolver(
    ColumnOptions columns, RecordType recordType, Map<String, LeafOptions> inherited) {

  /** For records with no embedded layout, which may have feature lists. */
  public static LeafResolver forReading(ColumnOptions columns) {
    return new LeafResolver(columns, RecordType.SEQUENCE_EXAMPLE, Map.of());
  }

  /** An encoding that does not name the leaf itself applies only if it can. */
  public Encoding encodingOf(LeafPath path) {
    Encoding exact = columns.exactEncoding(ColumnOptions.fold(path.names()));
    if (exact != null) {
      return exact;
    }
    Encoding wanted =
        Objects.requireNonNullElseGet(
            columns.nearestEncoding(path.names()), () -> inheritedEncoding(path));
    return path.suits(wanted, recordType) ? wanted : Encoding.FEATURE;
  }

  private Encoding inheritedEncoding(LeafPath path) {
    LeafOptions old = inherited.getOrDefault(path.columnKey(), LeafOptions.NONE);
    // Only in a Batch does a dtype need no encoding.
    if (old.encoding() == Encoding.FEATURE
        && old.dtype() != null
        && recordType != RecordType.BATCH) {
      return old.shape() != null || path.depth() < 2 ? Encoding.TENSOR : Encoding.RAGGED;
    }
    return old.encoding();
  }

  /** Takes of what was inherited only as much as suits the leaf's encoding. */
  public Leaf leafOf(LeafPath path) {
    Encoding encoding = encodingOf(path);
    LeafOptions given = columns.of(path.names(), encoding);
    LeafOptions old = inherited.get(path.key());
    boolean serialized = encoding == Encoding.SERIALIZED;
    if (old == null || serialized != (old.encoding() == Encoding.SERIALIZED)) {
      return new Leaf(path, given, recordType);
    }
    boolean batch = recordType == RecordType.BATCH;
    boolean dense = serialized || encoding == Encoding.FEATURE || encoding == Encoding.TENSOR;
    LeafOptions merged =
        given.with(
            given.shape() == null && dense && given.raggedRank() == null
                ? old.shape()
                : given.shape(),
            given.dtype() == null && (serialized || batch || encoding.makesTensor())
                ? old.dtype()
                : given.dtype(),
            given.raggedRank() == null && (serialized || (encoding == Encoding.RAGGED && !batch))
                ? old.raggedRank()
                : given.raggedRank());
    return new Leaf(path, merged, recordType);
  }

  /** Refuses an option whose column is unknown or ambiguous, or that changes nothing. */
  void checkAllApply(RecordLayout layout) {
    Map<String, Set<List<String>>> spellings = new HashMap<>();
    Set<String> encodable = new HashSet<>();
    for (Leaf leaf : layout.leaves()) {
      List<String> names = leaf.path().names();
      for (int length = 1; length <= names.size(); length++) {
        String column = ColumnOptions.fold(names.subList(0, length));
        spellings.computeIfAbsent(column, unused -> new HashSet<>()).add(names.subList(0, length));
        Encoding encoding = columns.exactEncoding(column);
        if (encoding == null || leaf.path().suits(encoding, recordType)) {
          encodable.add(column);
        }
      }
    }
    columns.forEachColumn(
        (option, column) -> {
          Set<List<String>> matches = spellings.getOrDefault(column, Set.of());
          if (matches.isEmpty()) {
            throw LayoutErrors.unknownColumn(option, column, layout.schema());
          } else if (matches.size() > 1) {
            throw LayoutErrors.ambiguousColumn(option, column, matches);
          } else if (!encodable.contains(column)) {
            throw LayoutErrors.cannotEncode(
                column, Objects.requireNonNull(columns.exactEncoding(column)));
          }
        });
  }
}
