package io.sparktensor.internal.container;

import java.util.Locale;

/** The messages for one file whose framing is at fault. */
record FramingErrors(String file, boolean split) {
  static final String RESTORE =
      "Restore the file, or set mode=DROPMALFORMED to skip what is damaged.";

  DamagedFileException cutShort(long offset) {
    return at(offset, "the file is cut short inside it", RESTORE);
  }

  DamagedFileException badHeader(long offset) {
    return at(
        offset,
        "the checksum of its length is wrong",
        offset == 0 ? "Check that this is a TFRecord file. " + RESTORE : RESTORE);
  }

  DamagedFileException badPayload(long offset) {
    return at(offset, "the checksum of its content is wrong", RESTORE);
  }

  DamagedFileException tooLong(long offset, long length, int limit) {
    return at(
        offset,
        "it claims " + Long.toUnsignedString(length) + " bytes, and the limit is " + limit,
        "Raise maxRecordBytes if records are really that long. Otherwise: " + RESTORE);
  }

  DamagedFileException damagedStream(long offset, DamagedStreamException cause) {
    return at(offset, String.valueOf(cause.getMessage()), cause.wayOut());
  }

  DamagedFileException unclearBoundary(long offset) {
    return at(
        offset,
        "the tasks that share the file cannot agree on where records start",
        "Either it is damaged or its records contain TFRecord bytes.");
  }

  private DamagedFileException at(long offset, String problem, String wayOut) {
    return new DamagedFileException(
        String.format(
            Locale.ROOT,
            "Cannot read the record at byte %d of %s: %s. %s%s",
            offset,
            file,
            problem,
            wayOut,
            split ? " The file was split; set splittable=false to read it in one task." : ""));
  }
}
