package io.sparktensor.internal.sql;

import io.sparktensor.internal.leaf.MalformedRecordException;
import io.sparktensor.internal.options.RecordType;
import io.sparktensor.tensor.TensorException;
import org.apache.spark.sql.types.DataType;

/** What is said about the functions on {@code Example} records. */
final class ExampleErrors {
  private ExampleErrors() {}

  static TensorException notAStruct(DataType type) {
    return new TensorException(
        "A record's columns must be a STRUCT, not %s. Give each column a name, as a field."
            .formatted(type.sql()));
  }

  static TensorException charOrVarchar() {
    return new TensorException(
        "`type` cannot have CHAR or VARCHAR, whose lengths a function does not keep. Use STRING.");
  }

  static TensorException notOneRow(RecordType recordType) {
    return new TensorException(
        "recordType=%s is for the tfrecord data source alone. Use Example or SequenceExample."
            .formatted(recordType));
  }

  static TensorException manyRows(int rows) {
    return new TensorException(
        "This is a Batch record, of %s rows. Read its file with the tfrecord data source."
            .formatted(rows));
  }

  /** Leaves out the decoder's advice for files, which a function has no use for. */
  static TensorException malformed(MalformedRecordException problem) {
    String cause =
        String.valueOf(problem.getMessage()).replaceFirst(" Set recordType=ByteArray.*", "");
    return new TensorException(cause + " To get NULL for such records, set mode=PERMISSIVE.");
  }
}
