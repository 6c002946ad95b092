package io.sparktensor.internal.layout;

import io.sparktensor.internal.container.Compression;
import io.sparktensor.internal.record.example.EmbeddedSchema;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The options of the data source and of the {@code Example} functions, parsed once. Keys and
 * enumerated values ignore case. Keys that are not ours belong to Spark or Hadoop, and pass.
 *
 * @param recordType null if not given: {@code Example} on write, what the files hold on read
 * @param codecClass the Hadoop codec of {@link Compression#OTHER}
 * @param verifyChecksums null if not given, which leaves it to Hadoop's configuration
 * @param corruptRecordColumn null if not given, which leaves it to the session, like the last two
 */
public record TfRecordOptions(
    @Nullable RecordType recordType,
    Compression compression,
    @Nullable String codecClass,
    @Nullable Integer compressionLevel,
    ColumnOptions columns,
    boolean nullElementsAsZero,
    int rowsPerRecord,
    int batchSize,
    boolean embedSchema,
    boolean mergeSchema,
    double samplingRatio,
    ReadMode mode,
    @Nullable String corruptRecordColumn,
    @Nullable Boolean verifyChecksums,
    int maxRecordBytes,
    boolean splittable,
    @Nullable Boolean ignoreCorruptFiles,
    @Nullable Boolean ignoreMissingFiles)
    implements Serializable {

  private static final String HADOOP_CODECS = "org.apache.hadoop.io.compress.";

  /** Parses the options, and refuses any bad value. */
  public static TfRecordOptions parse(Map<String, String> given) {
    Map<String, String> lowerCase = new HashMap<>();
    given.forEach(
        (key, value) -> {
          if (value != null) {
            lowerCase.put(key.toLowerCase(Locale.ROOT), value);
          }
        });
    Given options = new Given(lowerCase);
    if (!options.get(
        "writeLocality", true, (k, v) -> OptionValues.either(k, v, "distributed", "local"))) {
      throw LayoutErrors.localWrite();
    }
    String codec =
        lowerCase.getOrDefault("compression", lowerCase.getOrDefault("codec", "none")).strip();
    Compression compression = compressionNamed(codec);
    return new TfRecordOptions(
        options.find("recordType", (k, v) -> OptionValues.choice(k, v, RecordType.class)),
        compression,
        compression == Compression.OTHER ? codec : null,
        options.find("compressionLevel", (k, v) -> OptionValues.integer(k, v, 1, 9)),
        new ColumnOptions(lowerCase),
        options.get("nullElements", false, (k, v) -> OptionValues.either(k, v, "zero", "error")),
        options.get("rowsPerRecord", 1024, TfRecordOptions::rowCount),
        options.get("batchSize", 4096, TfRecordOptions::rowCount),
        options.get("embedSchema", true, OptionValues::flag),
        options.get("mergeSchema", true, OptionValues::flag),
        options.get("samplingRatio", 1.0, OptionValues::ratio),
        options.get("mode", ReadMode.FAILFAST, (k, v) -> OptionValues.choice(k, v, ReadMode.class)),
        options.find("columnNameOfCorruptRecord", (k, v) -> v),
        options.find("verifyChecksums", OptionValues::flag),
        options.get("maxRecordBytes", 256 << 20, OptionValues::byteSize),
        options.get("splittable", true, OptionValues::flag),
        options.find("ignoreCorruptFiles", OptionValues::flag),
        options.find("ignoreMissingFiles", OptionValues::flag));
  }

  private static int rowCount(String option, String text) {
    return OptionValues.integer(option, text, 1, EmbeddedSchema.MAX_ROWS);
  }

  private static Compression compressionNamed(String name) {
    boolean hadoops = name.regionMatches(true, 0, HADOOP_CODECS, 0, HADOOP_CODECS.length());
    String shortName = hadoops ? name.substring(HADOOP_CODECS.length()) : name;
    return switch (shortName.toLowerCase(Locale.ROOT)) {
      case "none", "uncompressed", "" -> Compression.NONE;
      case "gzip", "gzipcodec" -> Compression.GZIP;
      case "zlib", "deflate", "defaultcodec", "deflatecodec" -> Compression.ZLIB;
      default -> {
        if (!name.contains(".")) {
          throw LayoutErrors.badCompression(name);
        }
        yield Compression.OTHER;
      }
    };
  }

  private record Given(Map<String, String> lowerCase) {
    <T> @Nullable T find(String option, BiFunction<String, String, T> parser) {
      String text = lowerCase.get(option.toLowerCase(Locale.ROOT));
      return text == null ? null : parser.apply(option, text);
    }

    <T> T get(String option, T fallback, BiFunction<String, String, T> parser) {
      return Objects.requireNonNullElse(find(option, parser), fallback);
    }
  }
}
