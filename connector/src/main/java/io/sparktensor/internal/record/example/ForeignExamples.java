package io.sparktensor.internal.record.example;

import io.sparktensor.internal.layout.Form;
import io.sparktensor.internal.layout.Keys;
import io.sparktensor.internal.layout.Leaf;
import io.sparktensor.internal.layout.LeafPath;
import io.sparktensor.internal.layout.LeafResolver;
import io.sparktensor.internal.leaf.LeafReader;
import io.sparktensor.internal.leaf.LeafSource;
import io.sparktensor.internal.leaf.ReadRequest;
import io.sparktensor.internal.leaf.Target;
import io.sparktensor.internal.options.Encoding;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import java.util.function.IntPredicate;

/** Records with no embedded schema: the options describe them, and each shows its own forms. */
public final class ForeignExamples implements LeafSource {
  private final ReadRequest request;
  private final LeafResolver options;
  private final CurrentRecord record;
  private final Set<String> tableKeys = new HashSet<>();

  public ForeignExamples(ReadRequest request, CurrentRecord record) {
    this.options = LeafResolver.forReading(request.options().columns());
    this.request = request;
    this.record = record;
    request.all().names().forEach(name -> tableKeys.add(request.settings().fold(name)));
  }

  @Override
  public Encoding encodingOf(LeafPath wanted) {
    return options.encodingOf(wanted);
  }

  @Override
  public LeafReader readerOf(Target target) {
    Leaf leaf = options.leafOf(target.path);
    String key = target.key;
    if (leaf.form().isTensor()) {
      return new RowTensorReader(target, record, key, leaf.shape() != null);
    }
    // A form that the table has another column for is that column's.
    Set<Form> forms = EnumSet.of(Form.LIST);
    if (!tableKeys.contains(request.settings().fold(key + Keys.SEQUENCE))) {
      forms.add(Form.STEPS);
    }
    if (!tableKeys.contains(request.settings().fold(Keys.flatValues(key)))) {
      forms.add(Form.ROW_LENGTHS);
    }
    FeatureReader own =
        new FeatureReader(target, record, FeatureSlots.of(record, key, target.depth, forms), leaf);
    if (!key.endsWith(Keys.SEQUENCE) || target.depth == 0) {
      return own;
    }
    String listKey = key.substring(0, key.length() - Keys.SEQUENCE.length());
    FeatureSlots renamed = FeatureSlots.of(record, listKey, target.depth, Set.of(Form.STEPS));
    FeatureReader namesake = new FeatureReader(target, record, renamed, leaf);
    return new LeafReader(target) {
      @Override
      public boolean read(int row) {
        return own.read(row) || namesake.read(row);
      }
    };
  }

  @Override
  public IntPredicate presenceOf(String structKey) {
    int slot = record.want(Keys.present(structKey));
    return row -> record.context.has(slot);
  }
}
