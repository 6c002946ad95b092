package io.sparktensor.internal.sql;

import io.sparktensor.tensor.TensorException;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** A planned call: its kernel, and what is done around it. Generated code calls this. */
public final class BoundFunction implements Serializable {
  private static final long serialVersionUID = 1L;

  final String name;
  final DataType resultType;
  final boolean nullOnError;

  /** For each parameter, whether its argument is evaluated for each row. */
  final boolean[] rowArguments;

  /** The types of the arguments that it was planned for. */
  final DataType[] argumentTypes;

  private final String label;
  private final Kernel kernel;

  BoundFunction(
      String name,
      String label,
      DataType[] argumentTypes,
      DataType resultType,
      boolean[] rowArguments,
      boolean nullOnError,
      Kernel kernel) {
    this.name = name;
    this.label = label;
    this.argumentTypes = argumentTypes;
    this.resultType = resultType;
    this.rowArguments = rowArguments;
    this.nullOnError = nullOnError;
    this.kernel = kernel;
  }

  static DataType[] typesOf(List<Expression> arguments) {
    return arguments.stream().map(Expression::dataType).toArray(DataType[]::new);
  }

  /** Returns the kernel. */
  public Kernel kernel() {
    return kernel;
  }

  /** Returns the same call, run by another kernel. */
  public BoundFunction withKernel(Kernel other) {
    return new BoundFunction(
        name, label, argumentTypes, resultType, rowArguments, nullOnError, other);
  }

  /** Returns the same call, marked as planned for the types of these arguments. */
  BoundFunction forArguments(List<Expression> arguments) {
    return new BoundFunction(
        name, label, typesOf(arguments), resultType, rowArguments, nullOnError, kernel);
  }

  /**
   * Returns whether any of these arguments now has another type than was planned for. Metadata does
   * not count, since the optimizer drops it.
   */
  boolean isOutdatedBy(List<Expression> arguments) {
    return arguments.stream().allMatch(Expression::resolved)
        && IntStream.range(0, argumentTypes.length)
            .anyMatch(
                i ->
                    !DataType.equalsIgnoreNullability(
                        arguments.get(i).dataType(), argumentTypes[i]));
  }

  /** Returns a function that shares no scratch space with this one. */
  BoundFunction fresh() {
    return kernel instanceof Kernel.Stateful stateful ? withKernel(stateful.fresh()) : this;
  }

  /** Runs the kernel for one row. A failure names the call, and so the column. */
  public @Nullable Object call(Object[] arguments) {
    try {
      return kernel.call(arguments);
    } catch (TensorException e) {
      if (nullOnError) {
        return null;
      }
      throw named(e);
    }
  }

  /** Returns a kernel's refusal with the call in front. */
  public TensorException named(TensorException refusal) {
    return new TensorException(label + ": " + refusal.getMessage(), refusal);
  }

  /** Returns whether the result is NULL, without a call, when this argument is. */
  boolean stopsAtNull(int position) {
    return rowArguments[position] && !kernel.takesNull(position);
  }
}
