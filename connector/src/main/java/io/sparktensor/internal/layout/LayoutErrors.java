package io.sparktensor.internal.layout;

import io.sparktensor.tensor.TensorException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The messages for options and schemas that are refused while a query is planned. */
public final class LayoutErrors {
  private static final int COLUMNS_SHOWN = 20;

  private LayoutErrors() {}

  static TensorException badOption(String option, String value, String expected) {
    return new TensorException(
        "Option " + option + " cannot be '" + value + "'. Use " + expected + ".");
  }

  public static TensorException badCompression(String name) {
    return badOption("compression", name, "none, gzip, zlib, or the class name of a Hadoop codec");
  }

  public static TensorException codecFails(String name, Throwable cause) {
    return new TensorException(
        "Option compression names %s, which does not work here (%s). Install what it needs, or use gzip."
            .formatted(name, cause),
        cause);
  }

  static TensorException shapeTooLarge(String column, long bytes, String limitName, long limit) {
    return new TensorException(
        "With the shape of column `%s`, a row takes at least %d bytes, and the limit is %d. Declare a smaller shape, or raise %s."
            .formatted(column, bytes, limit, limitName));
  }

  static TensorException localWrite() {
    return new TensorException(
        "writeLocality=local is not supported: files on the executors' own disks bypass Spark's"
            + " commit, so a retried task would lose or repeat rows. Use distributed, with a path"
            + " that all executors share.");
  }

  static TensorException unknownColumn(String option, String column, StructType schema) {
    String[] names = schema.fieldNames();
    return new TensorException(
        "Option %s.%s names no column that is written (partition columns are not). Use one of %s%s, or a path such as parent/child."
            .formatted(
                option,
                column,
                Arrays.stream(names).limit(COLUMNS_SHOWN).collect(Collectors.joining(", ")),
                names.length > COLUMNS_SHOWN ? ", ..." : ""));
  }

  static TensorException ambiguousColumn(String option, String column, Set<List<String>> matches) {
    return new TensorException(
        "Option %s.%s is ambiguous: it could mean any of %s. Rename one of them."
            .formatted(option, column, matches));
  }

  static TensorException cannotEncode(String column, Encoding encoding) {
    return new TensorException(
        "Column `%s` cannot have encoding %s, which is for %s. Choose another encoding."
            .formatted(column, encoding, encoding.suits()));
  }

  static TensorException optionNeeds(String option, String column, String needs) {
    return new TensorException(
        "Option %s of column `%s` needs %s.".formatted(option, column, needs));
  }

  static TensorException unevenFields(String left, String right) {
    return new TensorException(
        "Columns `%s` and `%s` are fields of one array, so they must be padded and cut to the same length. Give both the same shape."
            .formatted(left, right));
  }

  static TensorException unsupportedType(LeafPath path) {
    return new TensorException(
        "Column `%s` holds %s, which has no TFRecord encoding. Cast it to a number, a boolean, a string, binary, a date or a timestamp, or drop it."
            .formatted(path.key(), path.element().sql()));
  }

  static TensorException nestedTooDeeply(String column) {
    return new TensorException(
        "Column `%s` nests more than %d levels deep. Flatten it."
            .formatted(column, Shredding.MAX_NESTING));
  }

  static TensorException keysCollide(String key) {
    return new TensorException(
        "Two columns would both have the key `%s`. Rename one of them.".formatted(key));
  }

  public static TensorException notOneBinaryColumn(StructType schema) {
    return new TensorException(
        "recordType=ByteArray needs exactly one BINARY column, but the columns are %s. Select one, or use recordType=Example."
            .formatted(schema.simpleString()));
  }

  static TensorException batchNeedsSchema() {
    return new TensorException(
        "recordType=Batch cannot have embedSchema=false: the schema is what tells a record of many"
            + " rows from one row. Remove the option, or use recordType=Example.");
  }

  static TensorException badEmbeddedSchema(@Nullable String problem) {
    return new TensorException(
        "Its embedded schema is not valid (%s). Write the file again, or set recordType=ByteArray."
            .formatted(problem));
  }
}
