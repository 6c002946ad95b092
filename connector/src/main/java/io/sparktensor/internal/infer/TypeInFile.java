package io.sparktensor.internal.infer;

import java.io.Serializable;
import org.apache.spark.sql.types.DataType;

/** A type, and a file that has it, for the error if it cannot be merged with another. */
record TypeInFile(DataType type, String file) implements Serializable {
  TypeInFile as(DataType other) {
    return new TypeInFile(other, file);
  }
}
