package io.sparktensor.internal.vector;

import io.sparktensor.tensor.DType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/**
 * Which Arrow types go with which types and dtypes. A dtype that Arrow lacks is stored as integers
 * or as fixed-size binary, and named in the field's metadata.
 */
public final class ArrowTypes {
  private static final String DTYPE_KEY = "spark-tensor:dtype";
  private static final boolean HAS_HALF_FLOAT = hasHalfFloat();

  private ArrowTypes() {}

  /** The field of a type, as a user sees it. */
  public static Field field(String name, Type type) {
    List<Field> children = new ArrayList<>();
    for (int i = 0; i < type.children().size(); i++) {
      children.add(field(type.names().isEmpty() ? "item" : type.names().get(i), type.child(i)));
    }
    if (type.is(TypeId.MAP)) {
      List<Field> parts = children.get(0).getChildren();
      Field key = required("key", parts.get(0), parts.get(0).getChildren());
      children.set(0, required("entries", children.get(0), List.of(key, parts.get(1))));
    }
    return new Field(name, FieldType.nullable(arrowType(type)), children);
  }

  private static Field required(String name, Field field, List<Field> children) {
    return new Field(name, new FieldType(false, field.getType(), null), children);
  }

  /**
   * The field of a {@link Column}, which has the same buffers. VOID is null booleans, so that it
   * has some; a map is its list of entries; and fields go by number, since two may have one name.
   */
  static Field columnField(int number, Type type) {
    List<Field> children = new ArrayList<>();
    type.children().forEach(child -> children.add(columnField(children.size(), child)));
    ArrowType arrow =
        switch (type.id()) {
          case VOID -> ArrowType.Bool.INSTANCE;
          case MAP -> ArrowType.List.INSTANCE;
          default -> arrowType(type);
        };
    return new Field(Integer.toString(number), FieldType.nullable(arrow), children);
  }

  private static ArrowType arrowType(Type type) {
    return type.is(TypeId.DECIMAL)
        ? new ArrowType.Decimal(type.precision(), type.scale(), 128)
        : type.id().arrowType;
  }

  private static boolean hasHalfFloat() {
    return Arrays.stream(MinorType.values()).anyMatch(type -> type.name().equals("FLOAT2"));
  }

  public static FieldType fieldType(DType dtype) {
    ArrowType type = storageType(dtype);
    boolean needsName = plainDType(type) != dtype;
    return new FieldType(
        false, type, null, needsName ? Map.of(DTYPE_KEY, dtype.toString()) : Map.of());
  }

  private static ArrowType storageType(DType dtype) {
    if (dtype.isInteger()) {
      return new ArrowType.Int(8 * dtype.byteWidth(), dtype.kind() == DType.Kind.SIGNED);
    } else if (dtype == DType.FLOAT16 && HAS_HALF_FLOAT) {
      return new ArrowType.FloatingPoint(FloatingPointPrecision.HALF);
    }
    return switch (dtype) {
      case BOOL -> ArrowType.Bool.INSTANCE;
      case FLOAT32 -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
      case FLOAT64 -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
      case STRING, RESOURCE, VARIANT -> ArrowType.Binary.INSTANCE;
      default -> new ArrowType.FixedSizeBinary(dtype.byteWidth());
    };
  }

  /** Returns the dtype of a field without children, or null if it has none. */
  public static @Nullable DType dtype(Field field) {
    if (field.getDictionary() != null) {
      return null;
    }
    ArrowType type = field.getType();
    String name = field.getMetadata().get(DTYPE_KEY);
    if (name == null) {
      return plainDType(type);
    }
    DType named = DType.parse(name);
    boolean rawNumbers =
        named.kind() != DType.Kind.BOOL
            && named.isFixedWidth()
            && type.equals(new ArrowType.FixedSizeBinary(named.byteWidth()));
    return rawNumbers || type.equals(storageType(named)) ? named : null;
  }

  /** Dates, times and durations are the integers that count their units. */
  private static @Nullable DType plainDType(ArrowType type) {
    return switch (type.getTypeID()) {
      case Bool -> DType.BOOL;
      case Int ->
          integer(((ArrowType.Int) type).getBitWidth(), ((ArrowType.Int) type).getIsSigned());
      case FloatingPoint ->
          switch (((ArrowType.FloatingPoint) type).getPrecision()) {
            case HALF -> DType.FLOAT16;
            case SINGLE -> DType.FLOAT32;
            case DOUBLE -> DType.FLOAT64;
          };
      case Date -> ((ArrowType.Date) type).getUnit() == DateUnit.DAY ? DType.INT32 : DType.INT64;
      case Time -> integer(((ArrowType.Time) type).getBitWidth(), true);
      case Timestamp, Duration -> DType.INT64;
      case Utf8, LargeUtf8, Binary, LargeBinary, FixedSizeBinary -> DType.STRING;
      default -> null;
    };
  }

  private static DType integer(int bits, boolean signed) {
    return DType.parse((signed ? "int" : "uint") + bits);
  }
}
