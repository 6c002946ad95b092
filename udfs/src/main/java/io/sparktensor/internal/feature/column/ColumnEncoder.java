package io.sparktensor.internal.feature.column;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Makes one encoded column from its inputs. One belongs to one thread. */
public interface ColumnEncoder extends Serializable {
  List<Input> inputs();

  DataType resultType();

  /** Returns the Catalyst value for a row in which no input is missing. */
  @Nullable Object encode(InternalRow row);

  /** Returns an encoder for another thread. */
  ColumnEncoder fresh();

  /** Returns whether {@link #encode} may return null. */
  default boolean givesNull() {
    return false;
  }

  /**
   * Returns a Java expression that does as {@link #encode} on unboxed values, if there is one.
   *
   * @param self an expression for this object
   * @param argument gives, by ordinal, the text {@code isNull, value} for an input
   */
  default Optional<String> javaCode(String self, IntFunction<String> argument) {
    return Optional.empty();
  }

  /** Returns whether the expression of {@link #javaCode} may throw a TensorException. */
  default boolean mayFail() {
    return false;
  }
}
