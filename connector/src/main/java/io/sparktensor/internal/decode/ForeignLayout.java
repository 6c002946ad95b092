package io.sparktensor.internal.decode;

import io.sparktensor.internal.layout.Encoding;
import io.sparktensor.internal.layout.Form;
import io.sparktensor.internal.layout.Keys;
import io.sparktensor.internal.layout.Leaf;
import io.sparktensor.internal.layout.LeafPath;
import io.sparktensor.internal.layout.RecordType;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.spark.sql.types.StructField;

/** Records with no embedded schema: the options describe them, and each shows its own forms. */
final class ForeignLayout implements FileLayout {
  private final ReadRequest request;
  private final CurrentRecord record;
  private final Set<String> tableKeys = new HashSet<>();

  ForeignLayout(ReadRequest request) {
    this.request = request;
    this.record = new CurrentRecord(request.settings()::fold, request.settings().maxTensorBytes());
    for (StructField field : request.all().fields()) {
      tableKeys.add(request.settings().fold(field.name()));
    }
  }

  @Override
  public CurrentRecord record() {
    return record;
  }

  @Override
  public boolean isBatch() {
    return false;
  }

  @Override
  public Encoding encodingOf(LeafPath wanted) {
    return request.options().columns().encodingOf(wanted, RecordType.SEQUENCE_EXAMPLE);
  }

  @Override
  public LeafReader readerOf(Target target) {
    Leaf leaf = request.options().columns().leafToRead(target.path);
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
      boolean read() {
        return own.read() || namesake.read();
      }
    };
  }

  @Override
  public BooleanSupplier presenceOf(String structKey) {
    int slot = record.contextKeys.want(Keys.present(structKey));
    return () -> record.context.has(slot);
  }
}
