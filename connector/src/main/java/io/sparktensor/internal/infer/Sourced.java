package io.sparktensor.internal.infer;

import java.io.Serializable;
import org.apache.spark.sql.types.DataType;

/** A type, and a file that has it, for the error if it cannot be merged with another. */
record Sourced(DataType type, String file) implements Serializable {
  Sourced as(DataType other) {
    return new Sourced(other, file);
  }
}
