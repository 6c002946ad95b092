package io.sparktensor.internal.decode;

import io.sparktensor.internal.layout.Keys;
import io.sparktensor.internal.record.example.Kind;
import io.sparktensor.internal.record.example.MalformedRecordException;
import io.sparktensor.tensor.TensorException;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;

/** The messages for records that do not fit the schema. The caller adds the file and offset. */
final class DecodeErrors {
  private DecodeErrors() {}

  static MalformedRecordException notScalar(String column, int count) {
    return malformed(column, "is read as one value, but has " + count, "Declare it as an array");
  }

  static MalformedRecordException wrongKind(String column, DataType type, String found) {
    return malformed(
        column,
        "is read as " + type.sql() + ", but holds " + found,
        "Declare a type that suits them");
  }

  static MalformedRecordException doesNotFit(String column, DataType type, Object value) {
    return malformed(
        column,
        "is read as " + type.sql() + ", which cannot hold " + value + " exactly",
        "Declare a wider type");
  }

  static MalformedRecordException keysBecomeEqual(String column, DataType type) {
    return malformed(
        column,
        "has two keys in one map that are equal as " + type.sql(),
        "Declare a wider type, or an ARRAY of STRUCT<key, value>");
  }

  static TensorException joinedAndSplit() {
    return new TensorException(
        "Another export starts here, with a layout that the other tasks of this file do not know. Set splittable=false.");
  }

  static MalformedRecordException wrongDepth(Target target, int found) {
    return malformed(
        target.key,
        "is read with " + target.depth + " levels of arrays, but has " + found,
        "Declare it with as many, or give shape." + target.key);
  }

  static MalformedRecordException wrongShape(String column, List<Integer> shape, int count) {
    return malformed(
        column,
        "is declared with shape " + shape + ", but has " + count + " values",
        "Correct the shape");
  }

  static MalformedRecordException badRowLengths(String column, int level, int total) {
    return malformed(
        column,
        "has row lengths in " + Keys.rowLengths(column, level) + " that do not add up to " + total,
        "Read its keys as separate columns");
  }

  static MalformedRecordException unevenFields(String column, int length, int others) {
    return malformed(
        column,
        "has " + length + " elements where the other fields of its array have " + others,
        "Read the fields as separate columns");
  }

  static MalformedRecordException incomplete(String column, String rule) {
    return malformed(column, "is incomplete: " + rule, "Read its keys as separate columns");
  }

  static MalformedRecordException notOneTensor(String column, int count, Kind kind) {
    return malformed(
        column,
        "is read as a tensor, which is one bytes value, but holds " + count + " " + kind.plural(),
        "Set encoding." + column + "=feature");
  }

  static MalformedRecordException badTensor(String column, TensorException cause) {
    return new MalformedRecordException("Column `" + column + "`: " + cause.getMessage());
  }

  static TensorException notDenseOrRagged() {
    return new TensorException(
        "It holds a tensor list, a variant or a resource. Read it as BINARY, with encoding serialized.");
  }

  static MalformedRecordException tooManyEmptyArrays(String column, long limit) {
    return malformed(
        column, "is an empty tensor of more than " + limit + " arrays", "Read it as BINARY");
  }

  static MalformedRecordException wrongRowCount(String column, int rows) {
    return malformed(
        column,
        "does not have a value for each of the record's " + rows + " rows",
        "Write the file again");
  }

  static MalformedRecordException notLikeTheRest(boolean batchFile) {
    return new MalformedRecordException(
        (batchFile
                ? "It should be a Batch record, but has no valid row count"
                : "It has a row count, but no Batch layout")
            + ": another tool has edited it. Write the file again, or set recordType=ByteArray.");
  }

  static MalformedRecordException ambiguousKey(String first, String second) {
    return new MalformedRecordException(ambiguity(first, second));
  }

  static String ambiguity(String first, String second) {
    return "The keys `%s` and `%s` differ only in case. Set spark.sql.caseSensitive=true to tell them apart."
        .formatted(first, second);
  }

  static TensorException otherType(String column, String written) {
    return new TensorException(
        "Column `%s` was written as %s, which cannot be read as the type asked for. Declare it as it was written."
            .formatted(column, written));
  }

  static TensorException matrixWanted(String column) {
    return new TensorException(
        "Column `"
            + column
            + "` cannot be read as an ML matrix. Declare it as ARRAY<ARRAY<DOUBLE>>.");
  }

  static TensorException corruptColumnNotBinary(StructField field) {
    return new TensorException(
        "The corrupt record column `%s` is %s, but holds a record's bytes. Declare it as BINARY."
            .formatted(field.name(), field.dataType().sql()));
  }

  private static MalformedRecordException malformed(String column, String problem, String wayOut) {
    return new MalformedRecordException("Column `" + column + "` " + problem + ". " + wayOut + ".");
  }
}
