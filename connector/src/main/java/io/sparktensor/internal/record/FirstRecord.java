package io.sparktensor.internal.record;

import io.sparktensor.internal.container.RecordFile;
import io.sparktensor.internal.options.ReadMode;
import io.sparktensor.internal.record.example.EmbeddedSchema;
import io.sparktensor.internal.record.example.Envelope;
import org.jspecify.annotations.Nullable;

/** Takes the layout from a file's first record. */
public final class FirstRecord implements RecordScan.Consumer {
  private @Nullable EmbeddedSchema schema;

  private FirstRecord() {}

  /** The schema that a file embeds; null if it has none, or no record. */
  public static @Nullable EmbeddedSchema schemaOf(RecordFile file, ReadMode mode) {
    FirstRecord first = new FirstRecord();
    try (RecordScan scan = new RecordScan(file.name(), file.readAll(), mode, first)) {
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
