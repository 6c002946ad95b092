package io.sparktensor.internal.options;

/** The end of an array that is padded or cut. */
public enum Side {
  NONE,
  LEFT,
  RIGHT
}
