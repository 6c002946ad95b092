package io.sparktensor.internal.sql;

import static java.util.stream.Collectors.joining;

import io.sparktensor.internal.feature.column.ColumnEncoder;
import io.sparktensor.internal.spark.SparkCompat;
import io.sparktensor.tensor.TensorException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * The one declaration of a function: its parameters, its result, its help and how to plan a call. A
 * TensorException from {@code binder} refuses the query at analysis.
 *
 * @param resultName the result's type as the help gives it
 */
record SqlFunction(
    String name,
    List<Parameter> parameters,
    String resultName,
    String summary,
    List<Example> examples,
    String since,
    Function<Call, Expression> binder) {

  /** An expression, and its result when cast to STRING. A test runs each one. */
  record Example(String sql, String result) {}

  /** Starts a declaration, of a function that returns a tensor unless it says otherwise. */
  static Declaration named(String name, Parameter... parameters) {
    return new Declaration(name, List.of(parameters));
  }

  /** Returns the expression for one call, or throws an AnalysisException. */
  Expression bind(List<Expression> arguments) {
    try {
      return binder.apply(new Call(this, arguments));
    } catch (TensorException e) {
      throw refuse(e);
    }
  }

  /** Throws a refusal as an AnalysisException. */
  RuntimeException refuse(TensorException refusal) {
    return SparkCompat.analysisError(signature() + ": " + refusal.getMessage());
  }

  /** Returns the parameter that takes the argument at a position. */
  Parameter parameter(int position) {
    return parameters.get(Math.min(position, parameters.size() - 1));
  }

  /** Returns text such as {@code f(a [, b [, c]])}. */
  String signature() {
    StringBuilder text = new StringBuilder(name).append('(');
    String closing = ")";
    for (Parameter parameter : parameters) {
      if (parameter.isOptional()) {
        text.append(" [");
        closing = "]" + closing;
      }
      text.append(parameter.equals(parameters.get(0)) ? "" : ", ").append(parameter.name());
      text.append(parameter.repeats() ? ", ..." : "");
    }
    return text.append(closing).toString();
  }

  /** Returns what DESCRIBE FUNCTION shows, indented as Spark requires. */
  ExpressionInfo help() {
    String usage = signature() + " - " + summary;
    String arguments =
        parameters.stream()
            .map(
                parameter ->
                    "      * " + parameter.name() + " - " + parameter.kind().description + "\n")
            .collect(joining("", "\n    Arguments:\n", ""));
    String shown =
        examples.stream()
            .map(
                example ->
                    "      > SELECT " + example.sql() + ";\n       " + example.result() + "\n")
            .collect(joining("", "\n    Examples:\n", ""));
    return new ExpressionInfo(
        TensorCall.class.getName(),
        null,
        name,
        usage,
        arguments,
        shown,
        "",
        "misc_funcs",
        since,
        "",
        "built-in");
  }

  /** A function in the course of being declared. */
  static final class Declaration {
    private final String name;
    private final List<Parameter> parameters;
    private final List<Example> examples = new ArrayList<>();
    private String resultName = "a tensor";
    private Function<Call, DataType> resultType = call -> DataTypes.BinaryType;
    private String summary = "";
    private String since = "0.1.0";
    private boolean nullOnError;

    private Declaration(String name, List<Parameter> parameters) {
      this.name = name;
      this.parameters = parameters;
    }

    Declaration returns(DataType type) {
      return returns(type.sql(), call -> type);
    }

    /** For a result whose type depends on the arguments. */
    Declaration returns(String description, Function<Call, DataType> type) {
      resultName = description;
      resultType = type;
      return this;
    }

    /** Takes Markdown, whose line breaks do not count. */
    Declaration summary(String text) {
      summary = text.strip().replace('\n', ' ');
      return this;
    }

    Declaration example(String sql, String result) {
      examples.add(new Example(sql, result));
      return this;
    }

    Declaration since(String version) {
      since = version;
      return this;
    }

    Declaration nullOnError() {
      nullOnError = true;
      return this;
    }

    /** Ends the declaration with what turns one call's types and constants into a kernel. */
    SqlFunction plannedBy(Function<Call, Kernel> planner) {
      return boundBy(
          resultName,
          call ->
              new TensorCall(
                  call.bind(resultType.apply(call), nullOnError, planner.apply(call)),
                  SparkCompat.seq(call.arguments())));
    }

    /** Ends the declaration with what makes one call's whole expression. */
    SqlFunction boundBy(String resultName, Function<Call, Expression> binder) {
      return new SqlFunction(
          name, parameters, resultName, summary, List.copyOf(examples), since, binder);
    }

    /** Ends the declaration of a feature function, whose encoder knows the result's type. */
    SqlFunction encodedBy(String resultName, Function<Call, ColumnEncoder> planner) {
      return returns(resultName, call -> planner.apply(call).resultType())
          .since("0.2.0")
          .plannedBy(call -> new FeatureKernel(planner.apply(call)));
    }

    /** Ends the declaration with a kernel that needs nothing planned but the size limit. */
    SqlFunction computedBy(Kernel.Unplanned kernel) {
      return plannedBy(
          call -> {
            Codec codec = call.codec();
            return arguments -> kernel.call(codec, arguments);
          });
    }
  }
}
