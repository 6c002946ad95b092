package io.sparktensor.internal.predict;

import io.sparktensor.internal.device.Signature;
import io.sparktensor.internal.device.Signature.Port;
import io.sparktensor.internal.spark.SparkCompat;
import io.sparktensor.tensor.DType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Finds a signature's inputs in the argument {@code inputs}. */
public final class InputStruct {
  private InputStruct() {}

  /**
   * Returns the argument as a struct, if possible of nothing but the inputs, so that Spark reads no
   * other column.
   */
  public static Expression narrow(Expression argument, PlannedModel model) {
    List<Port> inputs = model.signature.inputs();
    if (!(argument.dataType() instanceof StructType struct) || isOneComplex(struct, inputs)) {
      return model.showingSignature(() -> wrap(argument, model.signature));
    }
    List<Integer> ordinals =
        model.showingSignature(() -> inputs.stream().map(port -> ordinal(struct, port)).toList());
    List<Expression> fields = fields(argument);
    return fields == null ? argument : struct(inputs, i -> fields.get(ordinals.get(i)));
  }

  /** Returns an expression for each field of a struct, unless each would compute all of it. */
  public static @Nullable List<Expression> fields(Expression struct) {
    if (struct instanceof CreateNamedStruct) {
      return SparkCompat.<Expression>list(SparkCompat.invoke(struct, "valExprs")).stream()
          .map(field -> field instanceof Alias alias ? alias.child() : field)
          .toList();
    } else if (!isColumn(struct)) {
      return null;
    }
    String[] names = ((StructType) struct.dataType()).fieldNames();
    return IntStream.range(0, names.length)
        .<Expression>mapToObj(i -> new GetStructField(struct, i, Option.apply(names[i])))
        .toList();
  }

  private static boolean isColumn(Expression expression) {
    return expression instanceof Attribute
        || (expression instanceof Alias alias && isColumn(alias.child()))
        || (expression instanceof GetStructField field && isColumn(field.child()));
  }

  /** A complex number is a struct too. */
  private static boolean isOneComplex(StructType struct, List<Port> inputs) {
    return inputs.size() == 1
        && inputs.get(0).dtype().kind() == DType.Kind.COMPLEX
        && matches(struct, inputs.get(0).name()).isEmpty();
  }

  private static Expression wrap(Expression value, Signature signature) {
    if (signature.inputs().size() > 1) {
      throw ModelErrors.notAStruct(value.dataType());
    }
    return struct(signature.inputs(), i -> value);
  }

  private static Expression struct(List<Port> inputs, IntFunction<Expression> values) {
    List<Expression> children = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      children.add(new Literal(UTF8String.fromString(inputs.get(i).name()), DataTypes.StringType));
      children.add(values.apply(i));
    }
    return SparkCompat.construct(CreateNamedStruct.class, SparkCompat.seq(children));
  }

  static int ordinal(StructType struct, Port input) {
    List<Integer> matches = matches(struct, input.name());
    if (matches.isEmpty()) {
      throw ModelErrors.missingInput(input, List.of(struct.fieldNames()));
    } else if (matches.size() > 1) {
      throw ModelErrors.ambiguousInput(input);
    }
    return matches.get(0);
  }

  /** A field in the same case wins, since a signature may have both {@code x} and {@code X}. */
  private static List<Integer> matches(StructType struct, String name) {
    String[] names = struct.fieldNames();
    List<Integer> exact =
        IntStream.range(0, names.length).filter(i -> names[i].equals(name)).boxed().toList();
    return exact.isEmpty() && !SQLConf.get().caseSensitiveAnalysis()
        ? IntStream.range(0, names.length)
            .filter(i -> names[i].equalsIgnoreCase(name))
            .boxed()
            .toList()
        : exact;
  }
}
