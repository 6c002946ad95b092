package io.sparktensor.internal.source;

/** Throws checked exceptions through Scala's signatures, which declare none but expect them. */
final class Unchecked {
  private Unchecked() {}

  /** Write {@code throw rethrow(e)}, so that the compiler knows that the call does not return. */
  static RuntimeException rethrow(Exception e) {
    return Unchecked.<RuntimeException>as(e);
  }

  @SuppressWarnings("unchecked") // The cast is erased, which is the point.
  private static <E extends Exception> RuntimeException as(Exception e) throws E {
    throw (E) e;
  }
}
