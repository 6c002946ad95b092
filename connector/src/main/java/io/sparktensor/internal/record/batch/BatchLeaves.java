package io.sparktensor.internal.record.batch;

import io.sparktensor.internal.layout.Leaf;
import io.sparktensor.internal.layout.RecordLayout;
import io.sparktensor.internal.leaf.DescribedSource;
import io.sparktensor.internal.leaf.LeafReader;
import io.sparktensor.internal.leaf.ReadRequest;
import io.sparktensor.internal.leaf.Target;
import io.sparktensor.internal.record.example.CurrentRecord;
import java.util.List;
import java.util.function.IntPredicate;

/** The leaves of {@code Batch} records. */
public final class BatchLeaves extends DescribedSource {
  private final CurrentRecord record;

  public BatchLeaves(ReadRequest request, RecordLayout layout, CurrentRecord record) {
    super(request, layout);
    this.record = record;
  }

  @Override
  protected LeafReader readerOf(Leaf leaf, Target target) {
    return new BatchTensorReader(target, record, leaf);
  }

  @Override
  protected IntPredicate presenceOf(String key, List<Leaf> leavesBeneath) {
    return new Validity(record, key);
  }
}
