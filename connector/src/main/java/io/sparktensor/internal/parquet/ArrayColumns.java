package io.sparktensor.internal.parquet;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/**
 * Which columns are decoded here: those that Spark has no name to resolve and nothing to convert
 * in.
 */
final class ArrayColumns {
  private static final Map<DataType, PrimitiveTypeName> STORED =
      Map.of(
          DataTypes.IntegerType, PrimitiveTypeName.INT32,
          DataTypes.LongType, PrimitiveTypeName.INT64,
          DataTypes.FloatType, PrimitiveTypeName.FLOAT,
          DataTypes.DoubleType, PrimitiveTypeName.DOUBLE);

  private ArrayColumns() {}

  static boolean suits(StructField field) {
    return field.dataType() instanceof ArrayType array && STORED.containsKey(array.elementType());
  }

  /** The column of a field that {@link #suits}, if a file has it as a standard list of its type. */
  static Optional<ColumnDescriptor> find(StructField field, MessageType file) {
    List<Type> named = named(field.name(), file);
    if (named.size() != 1
        || !named.get(0).getName().equals(field.name())
        || named.get(0).isRepetition(Repetition.REPEATED)
        || !LogicalTypeAnnotation.listType().equals(named.get(0).getLogicalTypeAnnotation())) {
      return Optional.empty();
    }
    PrimitiveTypeName stored = STORED.get(((ArrayType) field.dataType()).elementType());
    return onlyChild(named.get(0))
        .filter(list -> list.isRepetition(Repetition.REPEATED) && list.getName().equals("list"))
        .flatMap(ArrayColumns::onlyChild)
        .filter(element -> element.isPrimitive() && !element.isRepetition(Repetition.REPEATED))
        .filter(element -> element.asPrimitiveType().getPrimitiveTypeName() == stored)
        .filter(element -> changesNothing(element.getLogicalTypeAnnotation()))
        .map(
            element ->
                file.getColumnDescription(new String[] {field.name(), "list", element.getName()}));
  }

  /** The fields that Spark might take for a name. */
  static List<Type> named(String name, MessageType file) {
    String lower = name.toLowerCase(Locale.ROOT);
    return file.getFields().stream()
        .filter(field -> field.getName().toLowerCase(Locale.ROOT).equals(lower))
        .toList();
  }

  private static Optional<Type> onlyChild(Type type) {
    return type instanceof GroupType group && group.getFieldCount() == 1
        ? Optional.of(group.getType(0))
        : Optional.empty();
  }

  private static boolean changesNothing(LogicalTypeAnnotation annotation) {
    return annotation == null
        || annotation.equals(LogicalTypeAnnotation.intType(Integer.SIZE, true))
        || annotation.equals(LogicalTypeAnnotation.intType(Long.SIZE, true));
  }
}
