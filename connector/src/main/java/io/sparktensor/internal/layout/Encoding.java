package io.sparktensor.internal.layout;

import java.util.Locale;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.NullType;

/** The values of the {@code encoding} option. */
public enum Encoding {
  FEATURE("any column"),
  TENSOR("numbers, booleans, strings, binary, dates, timestamps, ML vectors and arrays of them"),
  RAGGED("arrays nested at least two deep"),
  SERIALIZED("a BINARY column that holds tensors"),
  SPARSE("an ML vector"),
  SEQUENCE("a flat array, with recordType=SequenceExample");

  private final String suits;

  Encoding(String suits) {
    this.suits = suits;
  }

  /** The columns that it can encode, for messages. */
  String suits() {
    return suits;
  }

  /** Whether a value of the column becomes one tensor. */
  public boolean makesTensor() {
    return this == TENSOR || this == RAGGED;
  }

  boolean canEncode(LeafPath path, RecordType recordType) {
    boolean isVoid = path.element() instanceof NullType;
    return switch (this) {
      case FEATURE -> true;
      case TENSOR -> !isVoid;
      case RAGGED -> path.depth() >= 2;
      case SERIALIZED -> path.depth() == 0 && path.element() instanceof BinaryType;
      case SPARSE -> path.isInVector();
      case SEQUENCE -> path.depth() == 1 && recordType == RecordType.SEQUENCE_EXAMPLE;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
