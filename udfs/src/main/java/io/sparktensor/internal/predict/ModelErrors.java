package io.sparktensor.internal.predict;

import static java.util.stream.Collectors.joining;

import io.sparktensor.internal.device.Model;
import io.sparktensor.internal.device.Signature;
import io.sparktensor.internal.device.Signature.Port;
import io.sparktensor.internal.spark.TensorSettings;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.TensorException;
import java.io.File;
import java.io.FileNotFoundException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.types.DataType;

/** What can be wrong with a model or its inputs, each with the way out. */
public final class ModelErrors {
  private static final int MAX_NAMES = 20;
  private static final String ANALYZE_AGAIN = " Run the statement, or build the DataFrame, again.";

  private ModelErrors() {}

  static TensorException notFound(String path) {
    return new TensorException(
        "There is no model at " + path + ". Give the folder that `model.export` wrote.");
  }

  static TensorException kerasFile(String path) {
    return new TensorException(
        path
            + " is a Keras file, not a SavedModel. Load it in Keras, call `model.export(folder)`, and give that folder.");
  }

  static TensorException notAFolder(String path) {
    return new TensorException(
        "%s is a file, but a SavedModel is a folder. Give the one that holds %s, such as `model.export` writes."
            .formatted(path, Model.GRAPH_FILE));
  }

  static TensorException noGraphFile(String path, List<String> names) {
    return new TensorException(
        "%s has no %s, but %s. Give the folder that `model.export` wrote, with its version if it has one."
            .formatted(path, Model.GRAPH_FILE, some(names)));
  }

  static TensorException graphTooLarge(String path, long bytes, long maxBytes) {
    return new TensorException(
        "%s/%s has %s bytes, over the limit of %s. Raise %s."
            .formatted(path, Model.GRAPH_FILE, bytes, maxBytes, TensorSettings.MAX_TENSOR_BYTES));
  }

  static TensorException damaged(String path, String problem) {
    return new TensorException(
        "%s/%s is cut short or is no SavedModel: %s. Export the model again."
            .formatted(path, Model.GRAPH_FILE, problem));
  }

  static TensorException unreadable(String path, Exception cause) {
    return new TensorException("The model at '" + path + "' could not be read: " + cause, cause);
  }

  static TensorException changed(String path) {
    return new TensorException(
        "The model at " + path + " has changed since this query was analyzed." + ANALYZE_AGAIN);
  }

  static TensorException gone(String path, FileNotFoundException cause) {
    return new TensorException(
        "The model at %s has changed since this query was analyzed, or this executor cannot see it (%s). Keep it on a file system that all executors share.%s"
            .formatted(path, cause.getMessage(), ANALYZE_AGAIN),
        cause);
  }

  /** Parts of one query were analyzed before and after an export. */
  public static TensorException twoVersions(String path) {
    return new TensorException(
        "This query would mix two exports of the model at %s, which changed while it was being built.%s"
            .formatted(path, ANALYZE_AGAIN));
  }

  static TensorException notLoaded(String path, File copy, TensorException cause) {
    return new TensorException(
        "TensorFlow could not load the model at %s. If a file of it is missing or cut short, export it again. TensorFlow says: %s"
            .formatted(path, String.valueOf(cause.getMessage()).replace(copy.getPath(), path)),
        cause);
  }

  static TensorException failed(String path, TensorException cause) {
    return new TensorException("The model at " + path + " failed: " + cause.getMessage(), cause);
  }

  static TensorException unknownTags(
      String path, Set<String> tags, Map<Set<String>, List<Signature>> byTags) {
    String known =
        byTags.entrySet().stream()
            .map(graph -> "\nWith '" + joined(graph.getKey()) + "':" + lines(graph.getValue()))
            .collect(joining());
    return new TensorException(
        "The model at %s has no graph with the tags '%s'. Set the option `tags`.%s"
            .formatted(path, joined(tags), known));
  }

  static TensorException unknownSignature(String path, String name, List<Signature> signatures) {
    return new TensorException(
        "The model at %s has no signature '%s'. %s"
            .formatted(
                path,
                name,
                signatures.isEmpty()
                    ? "It has none: export it with `model.export`, or give `tf.saved_model.save` its `signatures`."
                    : "Set the option `signature` to one of:" + lines(signatures)));
  }

  static TensorException withSignature(TensorException refusal, String path, Signature signature) {
    return new TensorException(
        "%s\nThe model at %s has the signature%s"
            .formatted(refusal.getMessage(), path, lines(List.of(signature))),
        refusal);
  }

  static TensorException unknownOption(String key) {
    return new TensorException(
        "There is no option `" + key + "`. Use " + String.join(", ", PredictOptions.KEYS) + ".");
  }

  static TensorException repeatedOption(String key) {
    return new TensorException("The option `" + key + "` is given twice. Remove one.");
  }

  static TensorException badBatchSize(String value) {
    return new TensorException(
        "`batchSize` is '%s'. Give a number of rows from 1 to %s."
            .formatted(value, PredictOptions.MAX_BATCH_SIZE));
  }

  static TensorException nothingInOrOut() {
    return new TensorException(
        "A signature needs an input and an output. Choose another, or export one.");
  }

  static TensorException notDense(String role, Port port) {
    return new TensorException(
        "The %s `%s` is not a dense tensor of a dtype that Spark can hold. Export a signature in which it is."
            .formatted(role, port.name()));
  }

  static TensorException noBatchDimension(String role, Port port) {
    return new TensorException(
        "The %s `%s` has no batch dimension. Export a signature in which its shape starts with None, for the rows."
            .formatted(role, port.name()));
  }

  static TensorException unknownRank(Port output) {
    return new TensorException(
        "The output `%s` has an unknown rank, so it has no batch dimension and no Spark type. Give it a shape with `tf.ensure_shape` before the export."
            .formatted(output.name()));
  }

  static TensorException outputTooLarge(Port output, long maxBytes) {
    return new TensorException(
        "The output `%s` has over %s bytes for each row. Raise %s."
            .formatted(output.name(), maxBytes, TensorSettings.MAX_TENSOR_BYTES));
  }

  static TensorException notAStruct(DataType type) {
    return new TensorException(
        "The model has several inputs, so `inputs` must be a STRUCT, not %s. Give `struct(*)`, or `named_struct` with a field for each."
            .formatted(type.sql()));
  }

  static TensorException missingInput(Port input, List<String> fields) {
    return new TensorException(
        "`inputs` has no field for the input `%s`, but %s. Add one, as with `struct(*, value AS %s)`."
            .formatted(input.name(), some(fields), input.name()));
  }

  static TensorException ambiguousInput(Port input) {
    return new TensorException(
        "`inputs` has several fields for the input `" + input.name() + "`. Give only one.");
  }

  static TensorException needsArray(Port input, DataType type) {
    return new TensorException(
        "The input `%s` takes several values for each row, not one %s. Give an ARRAY."
            .formatted(input.name(), type.sql()));
  }

  static TensorException inInput(Port input, TensorException refusal) {
    return new TensorException("For the input `" + input + "`: " + refusal.getMessage(), refusal);
  }

  static TensorException wrongShape(Shape found) {
    return new TensorException(
        "A row's value has the shape %s, which does not fit. Give the input's sizes after the first, or a flat array of as many elements."
            .formatted(found));
  }

  static TensorException notOneForEachRow(Port output, Shape found, int rows) {
    return new TensorException(
        "For %s rows, the output `%s` has the shape %s. Export a signature whose outputs have an entry for each row."
            .formatted(rows, output, found));
  }

  private static String some(List<String> names) {
    String shown =
        names.stream().limit(MAX_NAMES).map(name -> "`" + name + "`").collect(joining(", "));
    return names.isEmpty()
        ? "is empty"
        : "has " + shown + (names.size() > MAX_NAMES ? " and more" : "");
  }

  private static String joined(Set<String> tags) {
    return String.join(",", new TreeSet<>(tags));
  }

  private static String lines(List<Signature> signatures) {
    return signatures.stream().map(signature -> "\n  " + signature).collect(joining());
  }
}
