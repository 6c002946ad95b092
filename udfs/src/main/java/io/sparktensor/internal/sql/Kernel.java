package io.sparktensor.internal.sql;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** What one planned call does for each row. It travels to the executors. */
public interface Kernel extends Serializable {
  /**
   * Returns the result for one row as a Catalyst value, or throws a TensorException.
   *
   * @param arguments a Catalyst value for each parameter, valid only during the call. It is null
   *     for a constant and for an optional argument that is left out; a row with any other NULL
   *     does not get here.
   */
  @Nullable Object call(Object[] arguments);

  /** Returns whether {@link #call} may return null. */
  default boolean givesNull() {
    return false;
  }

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
