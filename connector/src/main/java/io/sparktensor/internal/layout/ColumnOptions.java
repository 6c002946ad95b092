package io.sparktensor.internal.layout;

import io.sparktensor.tensor.DType;
import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The options whose keys end in a column, such as {@code shape.image}. One that names a struct or a
 * map applies to every leaf beneath it, and the most exact name wins.
 */
public final class ColumnOptions implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Encoding bareEncoding;
  private final Family<Encoding> encodings;
  private final Family<List<Integer>> shapes;
  private final Family<DType> dtypes;
  private final Family<Integer> raggedRanks;
  private final Family<String> pads;
  private final Family<Boolean> truncates;

  /** Takes options whose keys are in lower case. */
  ColumnOptions(Map<String, String> options) {
    BiFunction<String, String, Encoding> encoding =
        (option, text) -> OptionValues.choice(option, text, Encoding.class);
    bareEncoding = encoding.apply("encoding", options.getOrDefault("encoding", "feature"));
    encodings = Family.of("encoding", options, encoding);
    shapes = Family.of("shape", options, OptionValues::shape);
    dtypes = Family.of("dtype", options, OptionValues::dtype);
    raggedRanks =
        Family.of(
            "raggedRank",
            options,
            (option, text) -> OptionValues.integer(option, text, 1, LeafOptions.MAX_RANK));
    pads = Family.of("pad", options, (option, text) -> text);
    truncates = Family.of("truncate", options, OptionValues::flag);
  }

  /** What the options say of a key in a record, before its type is known. */
  public LeafOptions ofKey(String key) {
    List<String> names = List.of(key.split("/", -1));
    return of(names, Objects.requireNonNullElse(encodings.nearest(names), bareEncoding));
  }

  /** What the options say of a wanted leaf, in records that may have feature lists. */
  public Leaf leafToRead(LeafPath path) {
    return new Leaf(path, of(path, RecordType.SEQUENCE_EXAMPLE), RecordType.SEQUENCE_EXAMPLE);
  }

  LeafOptions of(LeafPath path, RecordType recordType) {
    return of(path.names(), encodingOf(path, recordType));
  }

  private LeafOptions of(List<String> names, Encoding encoding) {
    return new LeafOptions(
        encoding,
        shapes.nearest(names),
        dtypes.nearest(names),
        raggedRanks.nearest(names),
        pads.nearest(names),
        Boolean.TRUE.equals(truncates.nearest(names)));
  }

  /** An encoding that does not name the leaf itself applies only if it can. */
  public Encoding encodingOf(LeafPath path, RecordType recordType) {
    Encoding exact = encodings.byColumn.get(fold(path.names()));
    if (exact != null) {
      return exact;
    }
    Encoding inherited = Objects.requireNonNullElse(encodings.nearest(path.names()), bareEncoding);
    return inherited.canEncode(path, recordType) ? inherited : Encoding.FEATURE;
  }

  /** Refuses an option whose column is unknown or ambiguous, or that changes nothing. */
  void checkAllApply(RecordLayout layout) {
    Map<String, Set<List<String>>> spellings = new HashMap<>();
    Set<String> encodable = new HashSet<>();
    for (Leaf leaf : layout.leaves()) {
      List<String> names = leaf.path().names();
      for (int length = 1; length <= names.size(); length++) {
        List<String> prefix = names.subList(0, length);
        spellings.computeIfAbsent(fold(prefix), column -> new HashSet<>()).add(prefix);
        Encoding encoding = encodings.byColumn.get(fold(prefix));
        if (encoding != null && encoding.canEncode(leaf.path(), layout.recordType())) {
          encodable.add(fold(prefix));
        }
      }
    }
    for (Family<?> family : List.of(encodings, shapes, dtypes, raggedRanks, pads, truncates)) {
      for (String column : family.byColumn.keySet()) {
        Set<List<String>> matches = spellings.getOrDefault(column, Set.of());
        if (matches.isEmpty()) {
          throw LayoutErrors.unknownColumn(family.name, column, layout.schema());
        } else if (matches.size() > 1) {
          throw LayoutErrors.ambiguousColumn(family.name, column, matches);
        }
      }
    }
    encodings.byColumn.forEach(
        (column, encoding) -> {
          if (!encodable.contains(column)) {
            throw LayoutErrors.cannotEncode(column, encoding);
          }
        });
  }

  private static String fold(List<String> names) {
    return String.join("/", names).toLowerCase(Locale.ROOT);
  }

  /** The values of one option, by column in lower case. */
  private record Family<T>(String name, Map<String, T> byColumn) implements Serializable {
    static <T> Family<T> of(
        String name, Map<String, String> options, BiFunction<String, String, T> parser) {
      String prefix = name.toLowerCase(Locale.ROOT) + ".";
      Map<String, T> byColumn = new TreeMap<>();
      options.forEach(
          (key, text) -> {
            if (key.startsWith(prefix)) {
              String column = key.substring(prefix.length());
              byColumn.put(column, parser.apply(name + "." + column, text));
            }
          });
      return new Family<>(name, byColumn);
    }

    @Nullable T nearest(List<String> names) {
      T value = null;
      for (int length = names.size();
          length > 0 && value == null && !byColumn.isEmpty();
          length--) {
        value = byColumn.get(fold(names.subList(0, length)));
      }
      return value;
    }
  }
}
