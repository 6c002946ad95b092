package io.sparktensor.internal.infer;

import io.sparktensor.internal.vector.Type;
import java.io.Serializable;

/** A type, and a file that has it, for the error if it cannot be merged with another. */
record TypeInFile(Type type, String file) implements Serializable {
  TypeInFile as(Type other) {
    return new TypeInFile(other, file);
  }
}
