package io.sparktensor.internal.source;

import io.sparktensor.internal.hadoop.HadoopFile;
import io.sparktensor.internal.options.TfRecordOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * Decides on the driver whether a file is worth splitting, without opening it if its name tells. A
 * wrong yes is harmless: the first task then reads the whole file, and the others nothing.
 */
final class Splittability {
  private static final Pattern LIKELY_OURS =
      Pattern.compile("part-.*c\\d{3,}\\.tfrecord\\.(gz|deflate)");
  private static final Pattern ONE_STREAM = Pattern.compile(".*\\.(bz2|snappy|lz4|zst)");
  private static final Pattern DEFLATED = Pattern.compile(".*\\.(gz|gzip|deflate|zlib|zz)");

  private Splittability() {}

  static boolean of(Path path, TfRecordOptions options, Supplier<Configuration> hadoop) {
    String name = path.getName();
    if (!DEFLATED.matcher(name).matches() || LIKELY_OURS.matcher(name).matches()) {
      return !ONE_STREAM.matcher(name).matches();
    }
    try (HadoopFile file = new HadoopFile(path, 0, hadoop.get(), options)) {
      return file.records().isSplittable();
    } catch (IOException | UncheckedIOException e) {
      return false; // The task that reads the file reports it, or ignores it as the user asked.
    }
  }
}
