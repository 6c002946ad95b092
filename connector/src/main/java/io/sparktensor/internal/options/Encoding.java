package io.sparktensor.internal.options;

import java.util.Locale;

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
  public String suits() {
    return suits;
  }

  /** Whether a value of the column becomes one tensor. */
  public boolean makesTensor() {
    return this == TENSOR || this == RAGGED;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
