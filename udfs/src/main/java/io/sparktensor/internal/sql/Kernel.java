package io.sparktensor.internal.sql;

import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.jspecify.annotations.Nullable;

/** What one planned call does for each row. It travels to the executors. */
public interface Kernel extends Serializable {
  /**
   * Returns the result for one row as a Catalyst value, or throws a TensorException.
   *
   * @param arguments a Catalyst value for each parameter, valid only during the call. It is null
   *     for a constant and for an optional argument that is left out; a row with any other NULL
   *     gets here only if {@link #takesNull} says so.
   */
  @Nullable Object call(Object[] arguments);

  /** Returns whether {@link #call} may return null. */
  default boolean givesNull() {
    return false;
  }

  /** Returns whether the kernel is called for a row in which this argument is NULL. */
  default boolean takesNull(int position) {
    return false;
  }

  /**
   * Returns Java code that does as {@link #call} with nothing boxed and never gives NULL, if there
   * is such code. It is asked of a kernel that nothing else uses.
   *
   * @param arguments the code for each argument that differs by row, by position
   */
  default Optional<Unboxed> unboxed(CodegenContext context, Map<Integer, ExprCode> arguments) {
    return Optional.empty();
  }

  /**
   * A Java expression of the result's type.
   *
   * @param mayFail whether it may throw a TensorException
   */
  record Unboxed(String code, boolean mayFail) {}

  /** A kernel with scratch space. It must not return that space, since callers keep results. */
  interface Stateful extends Kernel {
    /** Returns a kernel for one task, or one thread of the driver, that shares no scratch space. */
    Stateful fresh();
  }

  /** The body of a kernel that depends on no argument's type and on no constant. */
  interface Unplanned extends Serializable {
    /** Does as {@link Kernel#call}. */
    Object call(Codec codec, Object[] arguments);
  }
}
