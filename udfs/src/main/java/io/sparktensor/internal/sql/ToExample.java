package io.sparktensor.internal.sql;

import io.sparktensor.internal.container.Records;
import io.sparktensor.internal.convert.RowStager;
import io.sparktensor.internal.record.RecordEncoder;
import io.sparktensor.internal.record.WritePlan;
import io.sparktensor.internal.spark.TaskOwned;
import io.sparktensor.internal.vector.ColumnMemory;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** The kernel of {@code to_example}: the data source's encoder, a row at a time. */
final class ToExample implements Kernel.Stateful {
  private static final long serialVersionUID = 1L;

  private final StructType schema;
  private final WritePlan plan;
  private final TaskOwned<Stage> stage = new TaskOwned<>(this::open);

  private record Stage(RecordEncoder encoder, RowStager stager) {
    byte[] encode(InternalRow row) {
      encoder.truncate(0);
      stager.add(row);
      Records records = encoder.encode();
      return Arrays.copyOfRange(
          records.bytes(), records.start(0), records.start(0) + records.size(0));
    }
  }

  ToExample(StructType schema, WritePlan plan) {
    this.schema = schema;
    this.plan = plan;
  }

  private Stage open(ColumnMemory memory) {
    RecordEncoder encoder = new RecordEncoder(plan, /* embedSchema= */ false, memory);
    return new Stage(encoder, new RowStager(schema, encoder, plan.options().maxRecordBytes()));
  }

  @Override
  public ToExample fresh() {
    return new ToExample(schema, plan);
  }

  @Override
  public Object call(Object[] arguments) {
    return stage.use(open -> open.encode((InternalRow) arguments[0]));
  }
}
