package io.sparktensor.internal.options;

import io.sparktensor.internal.container.Compression;
import java.io.Serializable;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The options that only a write uses.
 *
 * @param codecClass the Hadoop codec of {@link Compression#OTHER}
 */
public record WriteOptions(
    Compression compression,
    @Nullable String codecClass,
    @Nullable Integer compressionLevel,
    boolean nullElementsAsZero,
    int rowsPerRecord,
    boolean embedSchema,
    boolean inheritLayout)
    implements Serializable {
  private static final String HADOOP_CODECS = "org.apache.hadoop.io.compress.";

  static WriteOptions parse(GivenOptions given) {
    if (!given.get(
        "writeLocality", true, (k, v) -> OptionValues.either(k, v, "distributed", "local"))) {
      throw OptionErrors.localWrite();
    }
    String codec =
        given.get("compression", given.get("codec", "none", (k, v) -> v), (k, v) -> v).strip();
    Compression compression = compressionNamed(codec);
    return new WriteOptions(
        compression,
        compression == Compression.OTHER ? codec : null,
        given.find("compressionLevel", (k, v) -> OptionValues.integer(k, v, 1, 9)),
        given.get("nullElements", false, (k, v) -> OptionValues.either(k, v, "zero", "error")),
        given.get("rowsPerRecord", 1024, OptionValues::rowCount),
        given.get("embedSchema", true, OptionValues::flag),
        given.get("inheritLayout", false, OptionValues::flag));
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
          throw OptionErrors.badCompression(name);
        }
        yield Compression.OTHER;
      }
    };
  }
}
