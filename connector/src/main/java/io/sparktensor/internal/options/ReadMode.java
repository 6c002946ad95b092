package io.sparktensor.internal.options;

/** What a reader does with a record that is damaged or does not fit the schema. */
public enum ReadMode {
  FAILFAST,
  DROPMALFORMED,
  PERMISSIVE
}
