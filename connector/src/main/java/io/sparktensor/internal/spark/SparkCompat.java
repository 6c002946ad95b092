package io.sparktensor.internal.spark;

import io.sparktensor.tensor.TensorException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.QueryContext;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import scala.Option;
import scala.collection.JavaConverters;

/**
 * Everything that differs between Spark 3.5 on Scala 2.12 and Spark 4 on Scala 2.13.
 *
 * <p>A Spark method with {@code Seq} in its signature has another descriptor on each, so a direct
 * call compiles and then fails to link. Such calls go through the reflection here, which is meant
 * for planning and not for each row.
 */
public final class SparkCompat {
  private static final Pattern VERSION = Pattern.compile("(\\d+)\\.(\\d+).*");

  private SparkCompat() {}

  /** Refuses to go on under a Spark that is too old. */
  public static void checkVersion() {
    checkVersion(version());
  }

  /** A version that cannot be read, as from a vendor's build, is given the benefit of the doubt. */
  private static boolean isTooOld(String version) {
    Matcher parts = VERSION.matcher(version);
    return parts.matches()
        && Integer.parseInt(parts.group(1)) * 100 + Integer.parseInt(parts.group(2)) < 305;
  }

  /** The session of this thread, or else of this driver; none in a task, or on too old a Spark. */
  public static Optional<SparkSession> currentSession() {
    if (TaskContext.get() != null || isTooOld(version())) {
      return Optional.empty();
    }
    Option<SparkSession> session = SparkSession.getActiveSession();
    session = session.isDefined() ? session : SparkSession.getDefaultSession();
    // A Spark Connect client's session has no planner to add rules to.
    return session.isDefined() && !session.get().getClass().getName().contains(".connect.")
        ? Optional.of(session.get())
        : Optional.empty();
  }

  static void checkVersion(String version) {
    if (isTooOld(version)) {
      throw new TensorException(
          "spark-tensor supports Spark 3.5 (Scala 2.12) and Spark 4.x, but this is Spark %s. Upgrade Spark."
              .formatted(version));
    }
  }

  /**
   * Throws Spark's AnalysisException, which Java takes for a checked one. Write {@code throw
   * analysisError(...)}, so that the compiler knows that the call does not return.
   */
  public static RuntimeException analysisError(String message) {
    // PySpark 4.1 fails on an exception without an error class, and Spark 3.5 lacks this one.
    Option<String> errorClass =
        version().startsWith("3.") ? Option.empty() : Option.apply("USER_RAISED_EXCEPTION");
    return SparkCompat.<RuntimeException>rethrow(
        new AnalysisException(
            message,
            Option.empty(),
            Option.empty(),
            Option.empty(),
            errorClass,
            new scala.collection.immutable.Map.Map1<>("errorMessage", message),
            new QueryContext[0]));
  }

  private static String version() {
    return org.apache.spark.package$.MODULE$.SPARK_VERSION();
  }

  /** Spark decides on batches: it wants rows above 100 fields, whatever supportBatch says. */
  public static boolean wantsBatches(scala.collection.immutable.Map<String, String> readerOptions) {
    return "true".equals(JavaConverters.mapAsJavaMap(readerOptions).get("returning_batch"));
  }

  /** Returns a Scala list, which is a {@code Seq} of either Scala version. */
  public static <T> scala.collection.immutable.List<T> seq(List<T> elements) {
    return JavaConverters.asScalaBuffer(elements).toList();
  }

  /** Returns an immutable Scala map. */
  @SuppressWarnings("unchecked")
  public static <K, V> scala.collection.immutable.Map<K, V> map(Map<K, V> entries) {
    Object map = scala.collection.immutable.Map$.MODULE$.empty();
    for (Map.Entry<K, V> entry : entries.entrySet()) {
      map = invoke(map, "updated", entry.getKey(), entry.getValue());
    }
    return (scala.collection.immutable.Map<K, V>) map;
  }

  /** Returns a copy of a Scala sequence, such as the result of {@link #invoke}. */
  @SuppressWarnings("unchecked")
  public static <T> List<T> list(Object seq) {
    return new ArrayList<>(JavaConverters.seqAsJavaList((scala.collection.Seq<T>) seq));
  }

  /** Calls the public constructor that takes these arguments, none of them null. */
  public static <T> T construct(Class<T> type, Object... arguments) {
    Constructor<?> constructor =
        find(Arrays.stream(type.getConstructors()), type.getName(), arguments);
    return type.cast(call(() -> constructor.newInstance(arguments)));
  }

  /**
   * Calls the public method that takes these arguments, none of them null, and returns a value.
   *
   * @param target an object, or the class of a static method
   */
  public static Object invoke(Object target, String name, Object... arguments) {
    Class<?> type = target instanceof Class<?> owner ? owner : target.getClass();
    Method method = find(Arrays.stream(type.getMethods()), name, arguments);
    return call(() -> method.invoke(target, arguments));
  }

  private static <E extends Executable> E find(
      Stream<E> candidates, String name, Object[] arguments) {
    return candidates
        .filter(candidate -> candidate.getName().equals(name) && accepts(candidate, arguments))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("This Spark has no matching " + name));
  }

  private static boolean accepts(Executable candidate, Object[] arguments) {
    Class<?>[] types =
        MethodType.methodType(void.class, candidate.getParameterTypes()).wrap().parameterArray();
    return types.length == arguments.length
        && IntStream.range(0, types.length).allMatch(i -> types[i].isInstance(arguments[i]));
  }

  private interface ReflectiveCall {
    Object run() throws ReflectiveOperationException;
  }

  private static Object call(ReflectiveCall call) {
    try {
      return call.run();
    } catch (InvocationTargetException e) {
      throw SparkCompat.<RuntimeException>rethrow(e.getTargetException());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Throws any failure unchanged, as Scala does, whether or not Java takes it for checked. */
  @SuppressWarnings("unchecked")
  public static <E extends Throwable> RuntimeException rethrow(Throwable failure) throws E {
    throw (E) failure;
  }
}
