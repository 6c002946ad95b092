package io.sparktensor.internal.python;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.TensorException;
import java.net.URI;
import java.util.List;
import org.apache.spark.sql.types.StructType;

/** The reasons for which no parser is generated. */
final class ParserErrors {
  private ParserErrors() {}

  static TensorException badBareDefault(String value) {
    return new TensorException(
        "Option default cannot be '%s'. Use zero, or give a value as default.<column>."
            .formatted(value));
  }

  static TensorException badDefault(String column, String value, DType dtype) {
    return new TensorException(
        "The default of column `%s` cannot be '%s'. Use a value that %s holds."
            .formatted(column, value, dtype));
  }

  static TensorException unusedDefault(String option) {
    return new TensorException(
        "Option %s names no column that takes a default. Name a scalar, or a column with a declared shape, as parent/child if it is a field; any other missing array is an empty row."
            .formatted(option));
  }

  static TensorException ambiguousDefault(String option) {
    return new TensorException(
        "Option %s could mean several columns, whose names differ only in case. Rename one of them."
            .formatted(option));
  }

  static TensorException notOnePartitionColumn(String name, StructType schema) {
    return new TensorException(
        "Option partitionBy has `%s`, which is not the name of exactly one column. Use names from %s, with commas between them."
            .formatted(name, List.of(schema.fieldNames())));
  }

  static TensorException nothingToParse() {
    return new TensorException(
        "No column would be in the records. Add one that is not always NULL.");
  }

  static TensorException unreadableCompression() {
    return new TensorException(
        "TensorFlow cannot read this compression. Write the files with compression none, gzip or zlib.");
  }

  static TensorException noRecords(String path) {
    return new TensorException(
        "There is no record at %s. Name the folder of an export, or use the function feature_spec."
            .formatted(path));
  }

  static TensorException noEmbeddedSchema(URI file) {
    return new TensorException(
        "%s has no embedded schema. Read it with Spark and use the function feature_spec, or set recordType=ByteArray for its raw records."
            .formatted(file.getPath()));
  }

  static TensorException filesDiffer(URI one, URI other) {
    return new TensorException(
        "%s and %s differ in their columns or encodings, so one parser cannot read both. Name one of them, or write them again together."
            .formatted(one.getPath(), other.getPath()));
  }
}
