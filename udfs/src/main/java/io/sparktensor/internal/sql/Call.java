package io.sparktensor.internal.sql;

import static java.util.stream.Collectors.joining;

import io.sparktensor.internal.convert.SparkTypes;
import io.sparktensor.internal.convert.TensorEncoder;
import io.sparktensor.internal.feature.column.Input;
import io.sparktensor.internal.spark.SparkCompat;
import io.sparktensor.internal.spark.TensorSettings;
import io.sparktensor.tensor.DType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * One call of a function at analysis, with its arguments checked against the parameters: what a
 * planner may know. Arguments are addressed by their parameter's position.
 */
final class Call {
  private static final int MAX_LABEL_LENGTH = 60;

  private final SqlFunction function;
  private final List<Expression> arguments;
  private final long maxBytes = TensorSettings.maxTensorBytes();

  Call(SqlFunction function, List<Expression> written) {
    this.function = function;
    this.arguments = inParameterOrder(function.parameters(), written);
    for (int i = 0; i < arguments.size(); i++) {
      Parameter parameter = parameter(i);
      Expression argument = textAsBytes(parameter.kind(), arguments.get(i));
      arguments.set(i, argument);
      if (!argument.resolved() || !parameter.kind().accepts(argument.dataType())) {
        throw FunctionErrors.wrongType(
            parameter, argument.resolved() ? argument.dataType().sql() : argument.sql());
      } else if (parameter.kind().isConstant && !argument.foldable()) {
        throw FunctionErrors.notConstant(parameter);
      }
    }
  }

  /** A file's tensors or records are inferred as STRING if they all happen to be UTF-8. */
  private static Expression textAsBytes(Parameter.Kind kind, Expression argument) {
    if (!argument.resolved()
        || !(SparkTypes.innermost(argument.dataType()) instanceof StringType)) {
      return argument;
    }
    DataType bytes = SparkTypes.nest(DataTypes.BinaryType, SparkTypes.depth(argument.dataType()));
    return kind != Parameter.Kind.VALUE && kind.accepts(bytes)
        ? SparkCompat.construct(Cast.class, argument, bytes, Option.apply("UTC"))
        : argument;
  }

  /** Puts arguments written as {@code name => value} in place, with NULL for those they skip. */
  private static List<Expression> inParameterOrder(
      List<Parameter> parameters, List<Expression> written) {
    int last = parameters.size() - 1;
    if (written.size() > parameters.size() && parameters.get(last).repeats()) {
      List<Expression> ordered = inParameterOrder(parameters, written.subList(0, last + 1));
      for (Expression further : written.subList(last + 1, written.size())) {
        if (further instanceof NamedArgumentExpression) {
          throw FunctionErrors.misplacedArgument(ordered.size() + 1);
        }
        ordered.add(further);
      }
      return ordered;
    } else if (written.size() > parameters.size()) {
      throw FunctionErrors.tooManyArguments(written.size());
    }
    List<String> names = parameters.stream().map(Parameter::name).toList();
    Map<Integer, Expression> given = new HashMap<>();
    for (int i = 0; i < written.size(); i++) {
      int position = i;
      Expression argument = written.get(i);
      if (argument instanceof NamedArgumentExpression named) {
        position = names.indexOf(named.key().toLowerCase(Locale.ROOT));
        argument = named.value();
      }
      if (position < 0 || given.put(position, argument) != null) {
        throw FunctionErrors.misplacedArgument(i + 1);
      }
    }
    List<Expression> ordered = new ArrayList<>();
    for (Parameter parameter : parameters) {
      if (!parameter.isOptional() && !given.containsKey(ordered.size())) {
        throw FunctionErrors.missing(parameter);
      } else if (!given.isEmpty()) {
        ordered.add(
            Objects.requireNonNullElse(
                given.remove(ordered.size()), new Literal(null, DataTypes.NullType)));
      }
    }
    return ordered;
  }

  List<Expression> arguments() {
    return arguments;
  }

  /** Returns the planned call. */
  BoundFunction bind(DataType resultType, boolean nullOnError, Kernel kernel) {
    return new BoundFunction(
        function.name(),
        label(),
        BoundFunction.typesOf(arguments),
        resultType,
        rowArguments(),
        nullOnError,
        kernel);
  }

  /** Returns, for each parameter, whether the kernel is given its argument for each row. */
  private boolean[] rowArguments() {
    boolean[] perRow = new boolean[Math.max(function.parameters().size(), arguments.size())];
    for (int i = 0; i < perRow.length; i++) {
      boolean leftOut = parameter(i).isOptional() && type(i) instanceof NullType;
      Parameter.Kind kind = parameter(i).kind();
      perRow[i] = !kind.isConstant && kind != Parameter.Kind.STRUCT_TYPE && !leftOut;
    }
    return perRow;
  }

  /** Returns the call as it was written, shortened, so that an error can name the column. */
  private String label() {
    return arguments.stream()
        .map(Expression::sql)
        .map(
            sql ->
                sql.length() > MAX_LABEL_LENGTH ? sql.substring(0, MAX_LABEL_LENGTH) + "..." : sql)
        .collect(joining(", ", function.name() + "(", ")"));
  }

  /** Returns the size limit for one tensor, as it is set while the query is analyzed. */
  long maxBytes() {
    return maxBytes;
  }

  Codec codec() {
    return new Codec(maxBytes);
  }

  /** Returns an argument's type, which is VOID if it is left out. */
  DataType type(int position) {
    return position < arguments.size() ? arguments.get(position).dataType() : DataTypes.NullType;
  }

  /** Returns an argument's Catalyst value, or nothing if it is left out, NULL or differs by row. */
  Optional<Object> constant(int position) {
    boolean known = position < arguments.size() && arguments.get(position).foldable();
    return Optional.ofNullable(known ? arguments.get(position).eval(null) : null);
  }

  private Object required(int position) {
    return constant(position).orElseThrow(() -> FunctionErrors.missing(parameter(position)));
  }

  /** Returns a STRING that has no default. */
  String string(int position) {
    return required(position).toString();
  }

  /** Returns a BIGINT that has no default. */
  long bigint(int position) {
    return ((Number) required(position)).longValue();
  }

  /** Returns a NUMBER that has no default. */
  double number(int position) {
    return toDouble(required(position));
  }

  List<Double> numbers(int position) {
    return elements(position).stream().map(Call::toDouble).toList();
  }

  /** Returns TOKENS as Strings or Longs. */
  List<Object> tokens(int position) {
    return elements(position).stream()
        .<Object>map(
            token -> token instanceof Number number ? number.longValue() : text(position, token))
        .toList();
  }

  private String text(int position, Object string) {
    if (!UTF8String.fromString(string.toString()).equals(string)) {
      throw FunctionErrors.notUtf8(parameter(position));
    }
    return string.toString();
  }

  private List<Object> elements(int position) {
    Object[] elements =
        ((ArrayData) required(position)).toObjectArray(SparkTypes.innermost(type(position)));
    int firstNull = Arrays.asList(elements).indexOf(null);
    if (firstNull >= 0) {
      throw FunctionErrors.nullElement(parameter(position), firstNull);
    }
    return List.of(elements);
  }

  private static double toDouble(Object number) {
    return number instanceof Decimal decimal ? decimal.toDouble() : ((Number) number).doubleValue();
  }

  /** Returns a reader of a VALUE argument as a feature's input. */
  Input input(int position) {
    return new Input(parameter(position).name(), position, type(position), null);
  }

  /** Returns the type that a STRING gives in DDL. */
  DataType ddl(int position) {
    return DataType.fromDDL(string(position));
  }

  @Nullable DType dtype(int position) {
    return constant(position).map(name -> DType.parse(name.toString())).orElse(null);
  }

  /** Returns the enum constant that a STRING names, in any case. */
  <E extends Enum<E>> E choice(int position, E byDefault) {
    String name = constant(position).map(Object::toString).orElse(byDefault.name());
    List<E> choices = List.of(byDefault.getDeclaringClass().getEnumConstants());
    return choices.stream()
        .filter(choice -> choice.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(() -> FunctionErrors.unknownChoice(parameter(position), name, choices));
  }

  int integer(int position, int byDefault) {
    long value = ((Number) constant(position).orElse(byDefault)).longValue();
    if (value != (int) value) {
      throw FunctionErrors.wrongType(parameter(position), Long.toString(value));
    }
    return (int) value;
  }

  boolean flag(int position) {
    return (Boolean) constant(position).orElse(false);
  }

  /** Returns the entries of a MAP in order, without those whose value is NULL. */
  Map<String, String> options(int position) {
    Map<String, String> options = new LinkedHashMap<>();
    if (constant(position).orElse(null) instanceof MapData map) {
      for (int i = 0; i < map.numElements(); i++) {
        if (!map.valueArray().isNullAt(i)) {
          options.put(
              map.keyArray().getUTF8String(i).toString(),
              map.valueArray().getUTF8String(i).toString());
        }
      }
    }
    return options;
  }

  /** Plans the conversion of a VALUE argument to the dtype that another argument names. */
  TensorEncoder encoder(int valuePosition, int dtypePosition) {
    return TensorEncoder.plan(type(valuePosition), dtype(dtypePosition), maxBytes);
  }

  /** Plans the reading of a SHAPE argument, and tries it at once if that is a constant. */
  ShapeReader shape(int position, boolean allowsUnknown) {
    ShapeReader reader =
        new ShapeReader(
            parameter(position).name(), SparkTypes.innermost(type(position)), allowsUnknown);
    constant(position).ifPresent(reader::read);
    return reader;
  }

  private Parameter parameter(int position) {
    return function.parameter(position);
  }
}
