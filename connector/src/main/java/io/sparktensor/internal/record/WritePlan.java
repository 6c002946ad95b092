package io.sparktensor.internal.record;

import io.sparktensor.internal.layout.RecordLayout;
import io.sparktensor.internal.options.TfRecordOptions;
import io.sparktensor.internal.record.example.EmbeddedSchema;
import java.io.Serializable;

/** All that a write needs. Making one refuses whatever can be refused without the rows. */
public record WritePlan(RecordLayout layout, TfRecordOptions options, long maxTensorBytes)
    implements Serializable {
  public WritePlan {
    layout.checkSizes(options.maxRecordBytes(), maxTensorBytes);
    if (options.write().embedSchema()) {
      new EmbeddedSchema(layout.toJson(), 0).toField();
    }
  }
}
