package io.sparktensor.internal.sql;

import io.sparktensor.internal.spark.SparkCompat;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.Block;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * The Catalyst expression for a call of any of our functions. It evaluates the arguments from left
 * to right, gives NULL at the first that is NULL, and otherwise runs the kernel.
 *
 * <p>Constants stay among the children, although the kernel has them already: they name the column,
 * and they make two calls equal only if they do the same.
 */
public final class TensorCall extends Expression implements Serializable {
  private static final long serialVersionUID = 1L;

  private final BoundFunction function;
  private final Expression[] arguments;
  private final scala.collection.immutable.List<Expression> children;
  private transient @Nullable BoundFunction interpreted;

  /** Catalyst also calls this, by reflection, with the product's elements. */
  public TensorCall(BoundFunction function, scala.collection.Seq<Expression> children) {
    List<Expression> list = SparkCompat.list(children);
    this.function = function;
    this.arguments = list.toArray(new Expression[0]);
    this.children = SparkCompat.seq(list);
  }

  /** Returns the planned function. */
  public BoundFunction function() {
    return function;
  }

  @Override
  public @Nullable Object eval(InternalRow row) {
    Object[] values = new Object[function.rowArguments.length];
    for (int i = 0; i < values.length; i++) {
      if (function.rowArguments[i]) {
        values[i] = arguments[i].eval(row);
        if (values[i] == null) {
          return null;
        }
      }
    }
    if (interpreted == null) {
      interpreted = function.fresh();
    }
    return interpreted.call(values);
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    String javaType = CodeGenerator.javaType(dataType());
    Block code =
        block(
            "boolean %s = true; %s %s = %s;",
            result.isNull(),
            javaType,
            result.value(),
            CodeGenerator.defaultValue(dataType(), false));
    List<String> values = new ArrayList<>();
    StringBuilder closing = new StringBuilder();
    for (int i = 0; i < function.rowArguments.length; i++) {
      if (function.rowArguments[i]) {
        ExprCode argument = arguments[i].genCode(context);
        code = code.$plus(argument.code()).$plus(block("if (!(%s)) {", argument.isNull()));
        values.add(boxed(argument, arguments[i].dataType()));
        closing.append('}');
      } else {
        values.add("null");
      }
    }
    String callee =
        context.addReferenceObj("function", function.fresh(), BoundFunction.class.getName());
    String answer = context.freshName("answer");
    code =
        code.$plus(
                block(
                    "Object %s = %s.call(new Object[] {%s});",
                    answer, callee, String.join(", ", values)))
            .$plus(
                block(
                    "if (%1$s != null) { %2$s = false; %3$s = (%4$s) %1$s; }",
                    answer, result.isNull(), result.value(), CodeGenerator.boxedType(dataType())))
            .$plus(block("%s", closing));
    return result.copy(code, result.isNull(), result.value());
  }

  private static String boxed(ExprCode argument, DataType type) {
    String value = argument.value().code();
    return CodeGenerator.isPrimitiveType(type)
        ? CodeGenerator.boxedType(type) + ".valueOf(" + value + ")"
        : value;
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation's jar is not on the class path.
  private static Block block(String format, Object... parts) {
    String text = String.format(Locale.ROOT, format, parts);
    return SparkCompat.construct(
        CodeBlock.class, SparkCompat.seq(List.of(text)), SparkCompat.seq(List.of()));
  }

  @Override
  public DataType dataType() {
    return function.resultType;
  }

  @Override
  public boolean nullable() {
    return function.nullOnError
        || function.kernel().givesNull()
        || IntStream.range(0, arguments.length)
            .anyMatch(i -> function.rowArguments[i] && arguments[i].nullable());
  }

  @Override
  public boolean foldable() {
    return IntStream.range(0, arguments.length)
        .allMatch(i -> !function.rowArguments[i] || arguments[i].foldable());
  }

  @Override
  public boolean stateful() {
    return function.kernel() instanceof Kernel.Stateful;
  }

  @Override
  public String prettyName() {
    return function.name;
  }

  @Override
  public scala.collection.Iterator<Object> stringArgs() {
    return SparkCompat.seq(List.<Object>of(children)).iterator();
  }

  @Override
  public scala.collection.immutable.Seq<Expression> children() {
    return children;
  }

  /**
   * Spark calls a function's builder before it has coerced all that is inside the arguments, so a
   * type can change after planning: {@code nanvl(f, 0)} is a FLOAT at first, and then a DOUBLE.
   */
  @Override
  public Expression withNewChildrenInternal(scala.collection.IndexedSeq<Expression> newChildren) {
    List<Expression> changed = SparkCompat.list(newChildren);
    return function.isOutdatedBy(changed)
        ? FunctionTable.named(function.name).bind(changed)
        : new TensorCall(function, newChildren);
  }

  /** The same override, with the descriptor that it has on Scala 2.13. */
  public TreeNode<?> withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<Expression> newChildren) {
    return withNewChildrenInternal((scala.collection.IndexedSeq<Expression>) newChildren);
  }

  @Override
  public int productArity() {
    return 2;
  }

  @Override
  public Object productElement(int index) {
    return List.<Object>of(function, children).get(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof TensorCall;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TensorCall that
        && function.name.equals(that.function.name)
        && Arrays.equals(arguments, that.arguments);
  }

  @Override
  public int hashCode() {
    return 31 * function.name.hashCode() + Arrays.hashCode(arguments);
  }
}
