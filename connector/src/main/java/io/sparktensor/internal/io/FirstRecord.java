package io.sparktensor.internal.io;

import io.sparktensor.internal.example.EmbeddedSchema;
import io.sparktensor.internal.example.Envelope;
import io.sparktensor.internal.layout.ReadMode;
import io.sparktensor.internal.tfrecord.RecordFile;
import org.jspecify.annotations.Nullable;

/** Takes the layout from a file's first record. */
public final class FirstRecord implements RecordScan.Consumer {
  private @Nullable String layoutJson;

  private FirstRecord() {}

  /** The layout that a file embeds, as JSON; null if it has none, or no record. */
  public static @Nullable String layoutOf(RecordFile file, ReadMode mode) {
    FirstRecord first = new FirstRecord();
    try (RecordScan scan = new RecordScan(file.name(), file.read(0, 1), mode, first)) {
      scan.step();
    }
    return first.layoutJson;
  }

  @Override
  public void record(byte[] bytes, int start, int end) {
    Envelope envelope = new Envelope();
    envelope.open(bytes, start, end);
    EmbeddedSchema embedded = envelope.embeddedSchema();
    layoutJson = embedded == null ? null : embedded.layout();
  }

  @Override
  public void salvaged(@Nullable String json) {
    layoutJson = json;
  }
}
