package io.sparktensor.internal.sql;

import io.sparktensor.internal.encode.RecordEncoder;
import io.sparktensor.internal.layout.RecordLayout;
import io.sparktensor.internal.layout.TfRecordOptions;
import org.apache.spark.sql.catalyst.InternalRow;

/** The kernel of {@code to_example}: the data source's encoder, a row at a time. */
final class ToExample extends OwningKernel<RecordEncoder> {
  private static final long serialVersionUID = 1L;

  private final RecordLayout layout;
  private final TfRecordOptions options;
  private final long maxTensorBytes;

  ToExample(RecordLayout layout, TfRecordOptions options, long maxTensorBytes) {
    this.layout = layout;
    this.options = options;
    this.maxTensorBytes = maxTensorBytes;
  }

  @Override
  public ToExample fresh() {
    return new ToExample(layout, options, maxTensorBytes);
  }

  @Override
  RecordEncoder open() {
    return new RecordEncoder(layout, options, /* embedSchema= */ false, maxTensorBytes);
  }

  @Override
  void close(RecordEncoder encoder) {
    encoder.close();
  }

  @Override
  Object callWith(RecordEncoder encoder, Object struct) {
    return encoder.encodeOne((InternalRow) struct);
  }
}
