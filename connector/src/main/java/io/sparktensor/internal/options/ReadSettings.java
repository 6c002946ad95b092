package io.sparktensor.internal.options;

import io.sparktensor.internal.vector.Rules;
import java.io.Serializable;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The options of a read, together with the session's settings that bear on it.
 *
 * @param corruptColumn the column for the bytes of malformed records; null unless the mode is
 *     {@code PERMISSIVE}
 * @param hasMlVectors whether a column can be an ML vector; if not, one is read as plain arrays
 */
public record ReadSettings(
    TfRecordOptions options,
    @Nullable String corruptColumn,
    boolean caseSensitive,
    boolean ignoreCorruptFiles,
    boolean ignoreMissingFiles,
    long maxTensorBytes,
    boolean hasMlVectors,
    Rules rules)
    implements Serializable {

  /** Whether files may be split. Skipping errors would hide the one for a wrong boundary. */
  public boolean maySplit() {
    return options.read().splittable()
        && options.read().mode() == ReadMode.FAILFAST
        && !ignoreCorruptFiles;
  }

  /** A name as it is compared. */
  public String fold(String name) {
    return caseSensitive ? name : name.toLowerCase(Locale.ROOT);
  }

  public boolean isCorruptColumn(String name) {
    return corruptColumn != null && fold(corruptColumn).equals(fold(name));
  }

  /** Spark's defaults, but that names keep their case, as Arrow's do. */
  public static ReadSettings withoutSpark(TfRecordOptions options) {
    ReadOptions read = options.read();
    String corruptColumn =
        Objects.requireNonNullElse(read.corruptRecordColumn(), "_corrupt_record");
    return new ReadSettings(
        options,
        read.mode() == ReadMode.PERMISSIVE ? corruptColumn : null,
        /* caseSensitive= */ true,
        /* ignoreCorruptFiles= */ false,
        /* ignoreMissingFiles= */ false,
        options.maxRecordBytes(),
        /* hasMlVectors= */ false,
        Rules.ARROW);
  }
}
