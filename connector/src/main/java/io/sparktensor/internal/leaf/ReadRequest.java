package io.sparktensor.internal.leaf;

import io.sparktensor.internal.layout.LayoutErrors;
import io.sparktensor.internal.layout.Shredding;
import io.sparktensor.internal.options.Encoding;
import io.sparktensor.internal.options.ReadSettings;
import io.sparktensor.internal.options.RecordType;
import io.sparktensor.internal.options.TfRecordOptions;
import io.sparktensor.internal.vector.Type;
import io.sparktensor.internal.vector.TypeId;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * What a query wants of records.
 *
 * @param wanted the columns to produce
 * @param all every column of the table, of which {@code wanted} are some
 */
public record ReadRequest(Type wanted, Type all, ReadSettings settings) implements Serializable {

  /** Refuses a schema that no record could be read with. */
  public ReadRequest {
    List<Type> data = new ArrayList<>();
    for (int i = 0; i < all.names().size(); i++) {
      if (!settings.isCorruptColumn(all.names().get(i))) {
        data.add(all.child(i));
      } else if (!all.child(i).is(TypeId.BINARY)) {
        throw DecodeErrors.corruptColumnNotBinary(all.names().get(i), all.child(i));
      }
    }
    if (settings.options().recordType() == RecordType.BYTE_ARRAY
        && !data.equals(List.of(Type.BINARY))) {
      throw LayoutErrors.notOneBinaryColumn(all);
    }
    Shredding.of(wanted, path -> Encoding.FEATURE);
  }

  public TfRecordOptions options() {
    return settings.options();
  }
}
