package io.sparktensor.internal.feature.spec;

import io.sparktensor.internal.feature.Token;

/**
 * What an input held when the encoder was fitted.
 *
 * @param depth how many arrays lie around each scalar
 */
public record InputType(Scalars scalars, int depth) {
  /** The kinds of value that Keras tells apart. */
  public enum Scalars {
    STRING,
    INTEGER,
    FLOAT
  }

  public Token.Kind kind() {
    return scalars == Scalars.STRING ? Token.Kind.STRING : Token.Kind.INTEGER;
  }
}
