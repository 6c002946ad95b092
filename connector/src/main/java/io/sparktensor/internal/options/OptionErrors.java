package io.sparktensor.internal.options;

import io.sparktensor.tensor.TensorException;

/** The messages for options that are wrong whatever the columns are. */
public final class OptionErrors {
  private OptionErrors() {}

  static TensorException badOption(String option, String value, String expected) {
    return new TensorException(
        "Option " + option + " cannot be '" + value + "'. Use " + expected + ".");
  }

  public static TensorException badCompression(String name) {
    return badOption("compression", name, "none, gzip, zlib, or the class name of a Hadoop codec");
  }

  public static TensorException codecFails(String name, Throwable cause) {
    return new TensorException(
        "Option compression names %s, which does not work here (%s). Install what it needs, or use gzip."
            .formatted(name, cause),
        cause);
  }

  static TensorException localWrite() {
    return new TensorException(
        "writeLocality=local is not supported: files on the executors' own disks bypass Spark's"
            + " commit, so a retried task would lose or repeat rows. Use distributed, with a path"
            + " that all executors share.");
  }

  static TensorException unknown(String key) {
    return new TensorException("Option " + key + " is unknown. Check its spelling.");
  }

  public static TensorException needsHadoop() {
    return new TensorException(
        "Hadoop's codecs need Spark. Set compression to none, gzip or zlib.");
  }
}
