package io.sparktensor.internal.sql;

import io.sparktensor.internal.spark.SparkCompat;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import scala.Tuple3;
import scala.runtime.AbstractFunction1;

/** Every SQL function. Registration, the help text and the reference page all come from here. */
public final class FunctionTable {
  /** Functions that belong together, under the heading that they have in the reference. */
  record Family(String title, List<SqlFunction> functions) {}

  static final List<Family> FAMILIES =
      List.of(
          new Family("Dense tensors", DenseFunctions.ALL),
          new Family("Constant, fill and reshape", DeviceFunctions.ALL),
          new Family("Ragged tensors", RaggedFunctions.ALL),
          new Family("Tensor lists", ListFunctions.ALL),
          new Family("Examples", ExampleFunctions.ALL),
          new Family("Features", FeatureFunctions.ALL),
          new Family("Models", ModelFunctions.ALL));

  private FunctionTable() {}

  static List<SqlFunction> all() {
    return FAMILIES.stream().flatMap(family -> family.functions().stream()).toList();
  }

  static SqlFunction named(String name) {
    return all().stream()
        .filter(function -> function.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** Adds every function to a session's extensions. */
  public static void injectInto(SparkSessionExtensions extensions) {
    for (SqlFunction function : all()) {
      extensions.injectFunction(
          new Tuple3<>(
              new FunctionIdentifier(function.name()), function.help(), new Builder(function)));
    }
  }

  private static final class Builder
      extends AbstractFunction1<scala.collection.Seq<Expression>, Expression> {
    private final SqlFunction function;

    Builder(SqlFunction function) {
      this.function = function;
    }

    @Override
    public Expression apply(scala.collection.Seq<Expression> arguments) {
      return function.bind(SparkCompat.list(arguments));
    }
  }
}
