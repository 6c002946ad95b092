package io.sparktensor.internal.layout;

import io.sparktensor.internal.vector.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Walks over types, by the keys that their fields become. */
public final class Types {
  private Types() {}

  /** Chooses another type for a field. */
  public interface Replacement {
    /** Returns null to keep the field, and go on with those beneath it. */
    @Nullable Type of(String key, int levelsAbove, Type type);
  }

  /** The schema with some fields' types replaced. */
  public static Type replaceFields(Type schema, Replacement replacement) {
    return fields(schema, "", 0, replacement);
  }

  private static Type fields(Type struct, String prefix, int levels, Replacement replacement) {
    List<Type> fields = new ArrayList<>();
    for (int i = 0; i < struct.names().size(); i++) {
      String key = prefix + struct.names().get(i);
      Type replaced = replacement.of(key, levels, struct.child(i));
      fields.add(replaced != null ? replaced : inside(struct.child(i), key, levels, replacement));
    }
    return Type.struct(struct.names(), fields);
  }

  private static Type inside(Type type, String key, int levels, Replacement replacement) {
    return switch (type.id()) {
      case STRUCT -> fields(type, key + "/", levels, replacement);
      case ARRAY -> inside(type.child(0), key, levels + 1, replacement).nest(1);
      case MAP -> {
        Type entry = fields(type.child(0), key + "/", levels + 1, replacement);
        yield Type.map(entry.child(0), entry.child(1));
      }
      default -> type;
    };
  }
}
