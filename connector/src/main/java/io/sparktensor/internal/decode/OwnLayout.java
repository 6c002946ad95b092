package io.sparktensor.internal.decode;

import io.sparktensor.internal.columns.SparkTypes;
import io.sparktensor.internal.layout.Encoding;
import io.sparktensor.internal.layout.Form;
import io.sparktensor.internal.layout.Keys;
import io.sparktensor.internal.layout.Leaf;
import io.sparktensor.internal.layout.LeafPath;
import io.sparktensor.internal.layout.RecordLayout;
import io.sparktensor.internal.layout.RecordType;
import io.sparktensor.internal.layout.Scalar;
import io.sparktensor.internal.layout.Types;
import io.sparktensor.internal.record.example.FeatureIndex;
import io.sparktensor.tensor.TensorException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Records whose layout is embedded in their file. The options have no say. */
final class OwnLayout implements FileLayout {
  private final ReadRequest request;
  private final RecordLayout layout;
  private final CurrentRecord record;

  /** Every leaf's key, and every key that a leaf lies beneath, by its folded spelling. */
  private final Map<String, Set<String>> spellings = new HashMap<>();

  /** By the key of a struct or a map, the leaves beneath it. */
  private final Map<String, List<Leaf>> beneath = new HashMap<>();

  OwnLayout(ReadRequest request, RecordLayout layout) {
    this.request = request;
    this.layout = layout;
    this.record = new CurrentRecord(key -> key, request.settings().maxTensorBytes());
    layout.structs().forEach(this::addSpellings);
    for (Leaf leaf : layout.leaves()) {
      addSpellings(leaf.path());
      for (List<String> parent : leaf.path().parents()) {
        beneath.computeIfAbsent(String.join("/", parent), key -> new ArrayList<>()).add(leaf);
      }
    }
    Set<String> known = layout.keys();
    Set<String> columns = new HashSet<>(fold(List.of(request.wanted().fieldNames())));
    record.watchFor(
        key -> !known.contains(key) && isBeneathAny(request.settings().fold(key), columns));
  }

  private static boolean isBeneathAny(String key, Set<String> columns) {
    int end = key.length();
    while (end >= 0 && !columns.contains(key.substring(0, end))) {
      end = key.lastIndexOf('/', end - 1);
    }
    return end >= 0;
  }

  private List<String> fold(List<String> names) {
    return names.stream().map(request.settings()::fold).toList();
  }

  private void addSpellings(LeafPath path) {
    for (int length = 1; length <= path.names().size(); length++) {
      String key = String.join("/", path.names().subList(0, length));
      spellings.computeIfAbsent(request.settings().fold(key), folded -> new TreeSet<>()).add(key);
    }
  }

  /** The file's spelling of a wanted key, or null if it has nothing there. */
  private @Nullable String find(String wanted) {
    List<String> matches =
        List.copyOf(spellings.getOrDefault(request.settings().fold(wanted), Set.of()));
    if (matches.size() > 1) {
      throw new TensorException(DecodeErrors.ambiguity(matches.get(0), matches.get(1)));
    }
    return matches.isEmpty() ? null : matches.get(0);
  }

  private @Nullable Leaf findLeaf(String wanted) {
    String key = find(wanted);
    return key == null ? null : layout.leaf(key);
  }

  @Override
  public CurrentRecord record() {
    return record;
  }

  @Override
  public boolean isBatch() {
    return layout.recordType() == RecordType.BATCH;
  }

  @Override
  public Encoding encodingOf(LeafPath wanted) {
    if (findLeaf(wanted.key()) != null) {
      return Encoding.TENSOR;
    }
    return findLeaf(wanted.key() + "/indices") != null ? Encoding.SPARSE : Encoding.FEATURE;
  }

  @Override
  public LeafReader readerOf(Target target) {
    Leaf leaf = findLeaf(target.key);
    if (leaf == null) {
      checkSameStructure(target.path);
      return outlineOf(target);
    } else if (leaf.path().scalar() == Scalar.VOID) {
      return LeafReader.absent(target);
    }
    DataType written = leaf.path().element();
    // Days and microseconds are both integers, but one is not the other.
    if (SparkTypes.isTime(written)
        && SparkTypes.isTime(target.path.element())
        && leaf.path().scalar() != target.path.scalar()) {
      throw DecodeErrors.otherType(target.key, written.sql());
    }
    target.wasWrittenAs(written);
    return readerOf(leaf, target);
  }

  /** The arrays around a leaf that the file lacks keep their lengths, which a sibling tells. */
  private LeafReader outlineOf(Target target) {
    List<String> names = target.path.names();
    for (int known = names.size() - 1; known > 0; known--) {
      String parent = find(String.join("/", names.subList(0, known)));
      int levels = target.path.depthAround(known);
      Leaf sibling =
          parent == null
              ? null
              : beneath.getOrDefault(parent, List.of()).stream().findFirst().orElse(null);
      if (sibling != null && levels > 0) {
        if (sibling.path().names().size() <= known || sibling.path().depthAround(known) != levels) {
          throw DecodeErrors.otherType(
              String.valueOf(parent), "structs in another number of arrays");
        }
        return readerOf(sibling, target.outline(sibling, levels))
            .withMissing(target.columnOf(known));
      }
    }
    return LeafReader.absent(target);
  }

  private LeafReader readerOf(Leaf leaf, Target target) {
    if (isBatch()) {
      return new BatchTensorReader(target, record, leaf.key(), leaf.shape() != null);
    }
    if (leaf.form().isTensor()) {
      return new RowTensorReader(target, record, leaf.key(), leaf.shape() != null);
    }
    FeatureSlots slots = FeatureSlots.of(record, leaf.key(), target.depth, Set.of(leaf.form()));
    return new FeatureReader(target, record, slots, leaf);
  }

  /** A missing leaf is null, unless the file has a struct in its place, or a leaf above it. */
  private void checkSameStructure(LeafPath wanted) {
    if (find(wanted.key()) != null) {
      throw DecodeErrors.otherType(wanted.key(), "a struct, a map or a sparse vector");
    }
    for (int length = 1; length < wanted.names().size(); length++) {
      Leaf above = findLeaf(String.join("/", wanted.names().subList(0, length)));
      if (above != null && above.path().scalar() != Scalar.VOID) {
        throw DecodeErrors.otherType(
            above.key(), Types.nest(above.readType(), above.depth()).sql());
      }
    }
  }

  @Override
  public BooleanSupplier presenceOf(String structKey) {
    String key = find(structKey);
    if (key == null || layout.leaf(key) != null) {
      return () -> false;
    }
    if (isBatch()) {
      return new Validity(record, key);
    }
    List<Integer> features = new ArrayList<>(List.of(record.contextKeys.want(Keys.present(key))));
    List<Integer> lists = new ArrayList<>();
    for (Leaf leaf : beneath.getOrDefault(key, List.of())) {
      if (leaf.form() == Form.STEPS) {
        lists.add(record.listKeys.want(leaf.key()));
      } else {
        features.add(record.contextKeys.want(leaf.keys().get(0)));
      }
    }
    return () -> hasAny(record.context, features) || hasAny(record.lists, lists);
  }

  private static boolean hasAny(FeatureIndex index, List<Integer> slots) {
    for (int i = 0; i < slots.size(); i++) {
      if (index.has(slots.get(i))) {
        return true;
      }
    }
    return false;
  }
}
