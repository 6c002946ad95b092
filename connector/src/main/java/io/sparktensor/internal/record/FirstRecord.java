package io.sparktensor.internal.record;

import io.sparktensor.internal.container.RecordFile;
import io.sparktensor.internal.container.RecordReader;
import io.sparktensor.internal.options.ReadMode;
import io.sparktensor.internal.record.example.EmbeddedSchema;
import io.sparktensor.internal.record.example.Envelope;
import org.jspecify.annotations.Nullable;

/** Takes the layout from a file's first record. */
public final class FirstRecord implements RecordScan.Consumer {
  private static final int START_BYTES = 256 << 10;

  private @Nullable EmbeddedSchema schema;

  private FirstRecord() {}

  /** The schema that a file embeds; null if it has none, or no record. */
  public static @Nullable EmbeddedSchema schemaOf(RecordFile file, ReadMode mode) {
    return read(file.name(), file.readAll(), mode);
  }

  /**
   * The same, for a task that shares the file. Of a {@code Batch} record, which may be long, it
   * reads only the start: the first task checks the rest, and each record is decoded by its own
   * schema.
   */
  public static @Nullable EmbeddedSchema schemaForSplit(RecordFile file, ReadMode mode) {
    try (RecordReader reader = file.readAll()) {
      EmbeddedSchema batch = EmbeddedSchema.ofBatch(reader.peek(START_BYTES));
      return batch != null ? batch : read(file.name(), reader, mode);
    }
  }

  private static @Nullable EmbeddedSchema read(String file, RecordReader reader, ReadMode mode) {
    FirstRecord first = new FirstRecord();
    try (RecordScan scan = new RecordScan(file, reader, mode, first)) {
      scan.step();
    }
    return first.schema;
  }

  @Override
  public void add(byte[] bytes, int start, int end) {
    Envelope envelope = new Envelope();
    envelope.open(bytes, start, end);
    schema = envelope.embeddedSchema();
  }

  @Override
  public void useLayout(@Nullable String json) {
    schema = json == null ? null : new EmbeddedSchema(json, 0);
  }
}
