package io.sparktensor.internal.decode;

import io.sparktensor.internal.layout.Encoding;
import io.sparktensor.internal.layout.LayoutErrors;
import io.sparktensor.internal.layout.LeafPath;
import io.sparktensor.internal.layout.RecordType;
import io.sparktensor.internal.layout.Shredding;
import io.sparktensor.internal.layout.Step;
import io.sparktensor.internal.layout.TfRecordOptions;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * What a query wants of records.
 *
 * @param wanted the columns to produce
 * @param all every column of the table, of which {@code wanted} are some
 */
public record ReadRequest(StructType wanted, StructType all, ReadSettings settings)
    implements Serializable {

  /** Refuses a schema that no record could be read with. */
  public ReadRequest {
    List<StructField> data = new ArrayList<>();
    for (StructField field : all.fields()) {
      if (!settings.isCorruptColumn(field)) {
        data.add(field);
      } else if (!(field.dataType() instanceof BinaryType)) {
        throw DecodeErrors.corruptColumnNotBinary(field);
      }
    }
    if (settings.options().recordType() == RecordType.BYTE_ARRAY
        && (data.size() != 1 || !(data.get(0).dataType() instanceof BinaryType))) {
      throw LayoutErrors.notOneBinaryColumn(all);
    }
    for (LeafPath leaf : Shredding.of(wanted, path -> Encoding.FEATURE).leaves()) {
      if (leaf.lastStep() == Step.Into.DENSE_MATRIX) {
        throw DecodeErrors.matrixWanted(leaf.key());
      }
    }
  }

  public TfRecordOptions options() {
    return settings.options();
  }
}
