package io.sparktensor;

import io.sparktensor.tensor.TensorException;
import java.nio.file.Path;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;

/** The one local Spark that this module's tests share. */
public final class TestSpark {
  private static final SparkSession ROOT =
      SparkSession.builder()
          .master("local[1]")
          .config("spark.sql.extensions", TensorExtensions.class.getName())
          .config("spark.ui.enabled", false)
          .config("spark.sql.ansi.enabled", true)
          .config("spark.sql.shuffle.partitions", 2)
          .config("spark.sql.warehouse.dir", Path.of("target", "warehouse").toUri().toString())
          .getOrCreate();

  private TestSpark() {}

  /** Returns a session with the extension, whose settings and views are the caller's own. */
  public static SparkSession newSession() {
    return ROOT.newSession();
  }

  /** Makes a session use only generated code, or only the interpreter, with no fallback. */
  public static SparkSession withCodegen(SparkSession spark, boolean on) {
    spark.conf().set("spark.sql.codegen.wholeStage", on);
    spark.conf().set("spark.sql.codegen.factoryMode", on ? "CODEGEN_ONLY" : "NO_CODEGEN");
    spark.conf().set("spark.sql.codegen.fallback", false);
    return spark;
  }

  /** Returns our refusal among a failure and its causes, or null if it is some other failure. */
  public static Throwable refusalIn(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof TensorException
          || (cause instanceof AnalysisException
              && cause.getMessage().matches("(?s)\\w+\\(.*\\): .*"))) {
        return cause;
      }
    }
    return null;
  }
}
