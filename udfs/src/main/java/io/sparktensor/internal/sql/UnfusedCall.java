package io.sparktensor.internal.sql;

import io.sparktensor.internal.spark.SparkCompat;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;

/**
 * A call whose projection stays out of whole-stage code. That puts all its columns into one method,
 * and the JVM compiles none of more than 8000 bytes. The marker alone has this effect: the call's
 * code is still generated, in a projection that Spark splits into small methods.
 */
public final class UnfusedCall extends TensorCall implements CodegenFallback {
  private static final long serialVersionUID = 1L;

  /** Catalyst also calls this, by reflection, with the product's elements. */
  public UnfusedCall(BoundFunction function, scala.collection.Seq<Expression> children) {
    super(function, children);
  }

  @Override
  Expression withArguments(List<Expression> changed) {
    return new UnfusedCall(function(), SparkCompat.seq(changed));
  }
}
