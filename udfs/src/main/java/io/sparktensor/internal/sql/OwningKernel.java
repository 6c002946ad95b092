package io.sparktensor.internal.sql;

import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * A kernel that works with something that holds Arrow memory. A task keeps one until it ends. The
 * driver evaluates expressions with no task, so there each call has its own.
 *
 * <p>A call and the release exclude each other, since the thread that feeds a Python UDF can
 * outlive its task.
 */
abstract class OwningKernel<T> implements Kernel.Stateful {
  private static final long serialVersionUID = 1L;

  private transient @Nullable T held;

  /** Returns which argument {@link #callWith} is given. */
  int position() {
    return 0;
  }

  abstract T open();

  abstract void close(T owned);

  /** The result must share no memory with {@code owned}. */
  abstract @Nullable Object callWith(T owned, Object argument);

  @Override
  public final synchronized @Nullable Object call(Object[] arguments) {
    TaskContext task = TaskContext.get();
    if (held == null && task != null && !task.isCompleted()) {
      held = open();
      // If the task has just ended, this releases at once.
      task.addTaskCompletionListener((TaskCompletionListener) ended -> release());
    }
    if (held != null) {
      return callWith(held, arguments[position()]);
    }
    T once = open();
    try {
      return callWith(once, arguments[position()]);
    } finally {
      close(once);
    }
  }

  private synchronized void release() {
    if (held != null) {
      close(held);
      held = null;
    }
  }
}
