package io.sparktensor.internal.options;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The options that only a read uses. Null leaves one to the session, or to Hadoop's configuration.
 */
public record ReadOptions(
    int batchSize,
    boolean mergeSchema,
    double samplingRatio,
    ReadMode mode,
    boolean splittable,
    @Nullable String corruptRecordColumn,
    @Nullable Boolean verifyChecksums,
    @Nullable Boolean ignoreCorruptFiles,
    @Nullable Boolean ignoreMissingFiles)
    implements Serializable {

  static ReadOptions parse(GivenOptions given) {
    return new ReadOptions(
        given.get("batchSize", 4096, OptionValues::rowCount),
        given.get("mergeSchema", true, OptionValues::flag),
        given.get("samplingRatio", 1.0, OptionValues::ratio),
        given.get("mode", ReadMode.FAILFAST, (k, v) -> OptionValues.choice(k, v, ReadMode.class)),
        given.get("splittable", true, OptionValues::flag),
        given.find("columnNameOfCorruptRecord", (k, v) -> v),
        given.find("verifyChecksums", OptionValues::flag),
        given.find("ignoreCorruptFiles", OptionValues::flag),
        given.find("ignoreMissingFiles", OptionValues::flag));
  }
}
