package io.sparktensor.internal.layout;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sparktensor.internal.record.example.Kind;
import io.sparktensor.tensor.TensorException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/**
 * A layout as the JSON that files embed. Spark's own JSON for types is not used, since parsing it
 * loads the classes that it names, and it changes between Spark versions.
 */
final class LayoutJson {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d\\d?),(\\d\\d?)\\)");
  private static final Map<String, DataType> SIMPLE_TYPES =
      Stream.of(
              DataTypes.BooleanType,
              DataTypes.ByteType,
              DataTypes.ShortType,
              DataTypes.IntegerType,
              DataTypes.LongType,
              DataTypes.FloatType,
              DataTypes.DoubleType,
              DataTypes.StringType,
              DataTypes.BinaryType,
              DataTypes.DateType,
              DataTypes.TimestampType,
              DataTypes.TimestampNTZType,
              DataTypes.NullType)
          .collect(Collectors.toUnmodifiableMap(DataType::simpleString, type -> type));

  private LayoutJson() {}

  static String write(RecordLayout layout) {
    ObjectNode root = JSON.createObjectNode().put("recordType", layout.recordType().toString());
    root.set("columns", writeFields(layout.schema()));
    ObjectNode leaves = root.putObject("leaves");
    for (Leaf leaf : layout.leaves()) {
      ObjectNode node = writeLeaf(leaf);
      if (!node.isEmpty()) {
        leaves.set(leaf.key(), node);
      }
    }
    ArrayNode features = root.putArray("features");
    for (Leaf leaf : layout.leaves()) {
      if (leaf.path().scalar() != Scalar.VOID) {
        writeFeature(leaf, features.addObject());
      }
    }
    return root.toString();
  }

  /** What follows from the rest, for readers in other languages. */
  private static void writeFeature(Leaf leaf, ObjectNode node) {
    Kind kind = leaf.form().isTensor() ? Kind.BYTES : leaf.path().scalar().kind();
    node.put("key", leaf.key())
        .put("kind", kind.name().toLowerCase(Locale.ROOT))
        .put("form", leaf.form().name().toLowerCase(Locale.ROOT))
        .put("dtype", leaf.storedDType().toString());
    List<Integer> shape = leaf.shape();
    (shape != null ? shape : Collections.nCopies(leaf.depth(), -1))
        .forEach(node.putArray("shape")::add);
    if (leaf.form() == Form.RAGGED_TENSOR) {
      node.put("raggedRank", leaf.raggedRank());
    }
  }

  private static ObjectNode writeLeaf(Leaf leaf) {
    LeafOptions options = leaf.options();
    ObjectNode node = JSON.createObjectNode();
    if (options.encoding() != Encoding.FEATURE) {
      node.put("encoding", options.encoding().toString());
    }
    if (options.shape() != null) {
      options.shape().forEach(node.putArray("shape")::add);
    }
    if (options.dtype() != null) {
      node.put("dtype", options.dtype().toString());
    }
    if (options.raggedRank() != null) {
      node.put("raggedRank", options.raggedRank());
    }
    return node;
  }

  private static ArrayNode writeFields(StructType struct) {
    ArrayNode fields = JSON.createArrayNode();
    for (StructField field : struct.fields()) {
      fields.addObject().put("name", field.name()).set("type", writeType(field.dataType()));
    }
    return fields;
  }

  private static JsonNode writeType(DataType type) {
    ObjectNode node = JSON.createObjectNode();
    if (MlTypes.isVector(type)) {
      return node.textNode(MlTypes.nameOf(type));
    } else if (MlTypes.isMatrix(type)) {
      return writeType(Types.nest(DataTypes.DoubleType, 2));
    } else if (type instanceof UserDefinedType<?> udt) {
      return writeType(udt.sqlType());
    } else if (type instanceof StructType struct) {
      node.set("struct", writeFields(struct));
    } else if (type instanceof ArrayType array) {
      node.set("array", writeType(array.elementType()));
    } else if (type instanceof MapType map) {
      node.putArray("map").add(writeType(map.keyType())).add(writeType(map.valueType()));
    } else {
      return node.textNode(type instanceof StringType ? "string" : type.simpleString());
    }
    return node;
  }

  static RecordLayout parse(String json) {
    try {
      JsonNode root = JSON.readTree(json);
      RecordType recordType =
          OptionValues.choice("recordType", text(root, "recordType"), RecordType.class);
      require(recordType != RecordType.BYTE_ARRAY, "ByteArray records have no schema");
      JsonNode leaves = root.path("leaves");
      RecordLayout layout =
          new RecordLayout(
              parseFields(root.path("columns"), 0),
              recordType,
              path -> encodingOf(path, leaves),
              path -> parseLeaf(leaves.path(path.key())));
      LayoutChecks.check(layout);
      return layout;
    } catch (JsonProcessingException e) {
      throw LayoutErrors.badEmbeddedSchema(e.getOriginalMessage());
    } catch (TensorException e) {
      throw LayoutErrors.badEmbeddedSchema(e.getMessage());
    }
  }

  private static Encoding encodingOf(LeafPath path, JsonNode leaves) {
    boolean sparse = parseLeaf(leaves.path(path.key() + "/indices")).encoding() == Encoding.SPARSE;
    return sparse ? Encoding.SPARSE : parseLeaf(leaves.path(path.key())).encoding();
  }

  private static LeafOptions parseLeaf(JsonNode node) {
    List<Integer> shape = null;
    if (node.has("shape")) {
      shape = new ArrayList<>();
      for (JsonNode size : node.get("shape")) {
        shape.add(size.isInt() ? size.intValue() : -1);
      }
      require(node.get("shape").isArray() && LeafOptions.isValidShape(shape), "a shape is invalid");
    }
    return new LeafOptions(
        node.has("encoding")
            ? OptionValues.choice("encoding", text(node, "encoding"), Encoding.class)
            : Encoding.FEATURE,
        shape,
        node.has("dtype") ? OptionValues.dtype("dtype", text(node, "dtype")) : null,
        node.has("raggedRank")
            ? OptionValues.integer("raggedRank", text(node, "raggedRank"), 1, LeafOptions.MAX_RANK)
            : null,
        null,
        false);
  }

  private static StructType parseFields(JsonNode fields, int depth) {
    require(fields.isArray(), "a list of fields is missing");
    List<StructField> parsed = new ArrayList<>();
    for (JsonNode field : fields) {
      parsed.add(Types.field(text(field, "name"), parseType(field.path("type"), depth + 1)));
    }
    return new StructType(parsed.toArray(StructField[]::new));
  }

  private static DataType parseType(JsonNode node, int depth) {
    require(depth <= Shredding.MAX_NESTING, "types nest over " + Shredding.MAX_NESTING + " deep");
    if (node.has("struct")) {
      return parseFields(node.get("struct"), depth);
    } else if (node.has("array")) {
      return Types.nest(parseType(node.get("array"), depth + 1), 1);
    } else if (node.has("map")) {
      JsonNode parts = node.get("map");
      return DataTypes.createMapType(
          parseType(parts.path(0), depth + 1), parseType(parts.path(1), depth + 1));
    }
    String name = node.asText();
    Matcher decimal = DECIMAL.matcher(name);
    if (decimal.matches()) {
      int precision =
          OptionValues.integer("precision", decimal.group(1), 1, DecimalType.MAX_PRECISION());
      return new DecimalType(
          precision, OptionValues.integer("scale", decimal.group(2), 0, precision));
    }
    DataType type =
        SIMPLE_TYPES.containsKey(name) ? SIMPLE_TYPES.get(name) : MlTypes.vectorNamed(name);
    require(type != null, "a type is unknown");
    return Objects.requireNonNull(type);
  }

  private static String text(JsonNode node, String field) {
    require(node.path(field).isValueNode(), "\"" + field + "\" is missing");
    return node.get(field).asText();
  }

  private static void require(boolean holds, String problem) {
    if (!holds) {
      throw new TensorException(problem);
    }
  }
}
