package io.sparktensor.internal.vector;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sparktensor.tensor.Shape;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Arrow's canonical extension for a column of tensors: a FixedSizeList, and a shape in JSON. */
public final class FixedShapeExtension {
  private static final String NAME = "arrow.fixed_shape_tensor";
  private static final String NAME_KEY = "ARROW:extension:name";
  private static final String METADATA_KEY = "ARROW:extension:metadata";
  private static final ObjectMapper JSON = new ObjectMapper();

  private FixedShapeExtension() {}

  public static Map<String, String> metadata(long[] dims) {
    return Map.of(
        NAME_KEY, NAME, METADATA_KEY, "{\"shape\":" + Arrays.toString(dims).replace(" ", "") + "}");
  }

  /** Returns the dimensions of one row of a FixedSizeList, whether or not it is this extension. */
  static long[] rowDims(Field field, int listSize) {
    String json = null;
    if (field.getType() instanceof ArrowType.ExtensionType registered) {
      json = registered.extensionName().equals(NAME) ? registered.serialize() : null;
    } else if (NAME.equals(field.getMetadata().get(NAME_KEY))) {
      json = field.getMetadata().getOrDefault(METADATA_KEY, "");
    }
    return json == null ? new long[] {listSize} : parse(field.getName(), json, listSize);
  }

  private static long[] parse(String name, String json, int listSize) {
    JsonNode root;
    try {
      root = JSON.readTree(json);
    } catch (IOException e) {
      throw ArrowErrors.badExtension(name, json, listSize);
    }
    JsonNode shape = root.path("shape");
    long[] dims = new long[shape.size()];
    Arrays.setAll(
        dims,
        axis ->
            shape.path(axis).isIntegralNumber() && shape.path(axis).canConvertToLong()
                ? shape.path(axis).asLong()
                : -1);
    if (!shape.isArray()
        || Arrays.stream(dims).anyMatch(dim -> dim < 0)
        || Shape.of(dims).numElements() != listSize) {
      throw ArrowErrors.badExtension(name, json, listSize);
    }
    JsonNode permutation = root.path("permutation");
    if (IntStream.range(0, permutation.size())
        .anyMatch(axis -> permutation.path(axis).asInt(-1) != axis)) {
      throw ArrowErrors.permuted(name, permutation.toString());
    }
    return dims;
  }
}
