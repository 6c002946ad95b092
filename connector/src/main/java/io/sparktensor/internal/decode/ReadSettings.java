package io.sparktensor.internal.decode;

import io.sparktensor.internal.layout.ReadMode;
import io.sparktensor.internal.layout.TfRecordOptions;
import io.sparktensor.internal.spark.TensorSettings;
import java.io.Serializable;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * The options of a read, together with the session's settings that bear on it.
 *
 * @param corruptColumn the column for the bytes of malformed records; null unless the mode is
 *     {@code PERMISSIVE}
 */
public record ReadSettings(
    TfRecordOptions options,
    @Nullable String corruptColumn,
    boolean caseSensitive,
    boolean ignoreCorruptFiles,
    boolean ignoreMissingFiles,
    long maxTensorBytes)
    implements Serializable {

  public static ReadSettings of(Map<String, String> given, SQLConf session) {
    TfRecordOptions options = TfRecordOptions.parse(given);
    String corruptColumn =
        Objects.requireNonNullElse(
            options.corruptRecordColumn(), session.columnNameOfCorruptRecord());
    return new ReadSettings(
        options,
        options.mode() == ReadMode.PERMISSIVE ? corruptColumn : null,
        session.caseSensitiveAnalysis(),
        Objects.requireNonNullElse(options.ignoreCorruptFiles(), session.ignoreCorruptFiles()),
        Objects.requireNonNullElse(options.ignoreMissingFiles(), session.ignoreMissingFiles()),
        TensorSettings.maxTensorBytes());
  }

  /** Whether files may be split. Skipping errors would hide the one for a wrong boundary. */
  public boolean maySplit() {
    return options.splittable() && options.mode() == ReadMode.FAILFAST && !ignoreCorruptFiles;
  }

  /** A name as it is compared. */
  public String fold(String name) {
    return caseSensitive ? name : name.toLowerCase(Locale.ROOT);
  }

  boolean isCorruptColumn(StructField field) {
    return corruptColumn != null && fold(corruptColumn).equals(fold(field.name()));
  }
}
